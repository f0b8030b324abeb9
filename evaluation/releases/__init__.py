"""Writing a dataset with its gold and runs as a release, and reading one back."""
