"""Training the trained selector."""
