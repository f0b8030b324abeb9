"""Predictions on request: tags for one picture, and pictures for one text."""
