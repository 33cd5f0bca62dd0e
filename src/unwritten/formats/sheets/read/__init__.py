"""Find the schedule in a table, and the tables beside it."""
