"""A closed grammar: each production takes indexed terms and returns one."""
