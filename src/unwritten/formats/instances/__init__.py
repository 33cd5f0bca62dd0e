"""Instances that are stated outright: JSON files, PTHG-21 files, and Python's own data.

Each reader delivers a `Statement`, and `assembly` turns statements into instances.
"""
