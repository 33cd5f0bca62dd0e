"""What can be measured: a view, on a partition, in a sequence, through an expression."""
