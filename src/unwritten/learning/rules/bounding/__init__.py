"""The bounds that a measure can be given: numbers, formulas of the sizes, and data."""
