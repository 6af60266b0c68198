"""Data to fit your own model on, and the fitted model as a forecaster."""
