"""Keeping one bot's accidents from the other bot, and from the run."""
