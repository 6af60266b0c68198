"""The Kaggle agent and its export."""
