"""The default structure learner: a search for the program that describes the labels in least."""
