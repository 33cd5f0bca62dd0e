"""The value of a sentence on an instance, for all examples at once. No solver is involved."""
