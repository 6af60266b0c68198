"""Planning a run of matches, carrying it out, and storing it."""
