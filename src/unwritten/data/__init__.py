"""Instances and their examples, as every reader delivers them and every other room takes them."""
