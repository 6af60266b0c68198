"""Playing matches by Kaggle's rules: one in this process, or many in workers."""
