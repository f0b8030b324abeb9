"""Suggested tags for a dataset's pictures, and people's corrections of them."""
