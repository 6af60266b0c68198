"""Playing, measuring and studying agents."""
