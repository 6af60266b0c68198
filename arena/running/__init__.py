"""Playing matches by Kaggle's rules: the referee, the workers and the store."""
