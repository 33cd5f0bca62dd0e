"""The Python interface. It imports solvers, learners and the report only when they are called."""
