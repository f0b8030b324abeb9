"""Preparing, changing, freezing and deleting a campaign."""
