"""MiniZinc data files."""
