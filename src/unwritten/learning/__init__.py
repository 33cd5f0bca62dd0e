"""Find the rules and the preferences behind examples."""
