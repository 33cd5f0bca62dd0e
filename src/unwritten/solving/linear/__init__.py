"""Optimisation modulo linear arithmetic, for models with real variables or learned from records."""

from unwritten.solving.linear.solving import repair_linear, solve_linear

__all__ = ["repair_linear", "solve_linear"]
