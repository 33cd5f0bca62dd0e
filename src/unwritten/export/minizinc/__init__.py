"""MiniZinc: a model for any size, and the data for one instance."""
