"""Ablating an ensemble's parts, and searching its parameters."""
