"""The rules that planners state about rosters: how each is built, said, and read back."""
