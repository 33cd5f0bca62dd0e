"""The way from sentences over whole numbers and labels to CP-SAT, and the search there."""
