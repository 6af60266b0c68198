"""Learning from matches that have been played."""
