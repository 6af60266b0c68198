"""A package, so that its tests share one of each browser."""
