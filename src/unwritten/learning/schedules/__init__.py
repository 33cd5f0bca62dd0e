"""Learn from a planner's rosters: a few safe rules, the rules with exceptions, and usual levels."""
