"""Evaluations, comparisons and tournaments: each question with its answer."""
