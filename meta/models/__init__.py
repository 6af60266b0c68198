"""Fitted models as forecasters, run with NumPy alone."""
