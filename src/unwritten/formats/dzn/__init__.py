"""MiniZinc data files: parameters and solutions, alone or in a folder for each instance."""
