"""The scores of runs: their scopes, their computation and storage, and significance tests."""
