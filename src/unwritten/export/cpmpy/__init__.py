"""CPMpy: a Python module that builds the model for any size."""
