"""Plan a roster by simulated annealing on its surprise, with the rules as heavy costs."""
