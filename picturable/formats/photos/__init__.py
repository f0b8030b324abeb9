"""Folders of photographs, and the keywords in their metadata."""
