"""The laboratory: screening selectors, ranking many players, and tracing a match."""
