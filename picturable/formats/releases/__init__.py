"""A release: a dataset with its gold and runs, as files that anyone can read."""
