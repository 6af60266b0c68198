"""Records, intervals, the sequential test and the simulated ladder."""
