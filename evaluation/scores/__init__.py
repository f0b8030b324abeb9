"""The scores of runs: what they are measured on, computing and storing them, and testing them."""
