"""Where a learner acts: the grid world, the exact solver and the Gymnasium adapter."""
