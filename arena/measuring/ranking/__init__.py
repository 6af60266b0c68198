"""Finding the best of many players."""
