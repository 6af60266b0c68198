"""The predictor bank: a few hundred cheap forecasts, computed together."""
