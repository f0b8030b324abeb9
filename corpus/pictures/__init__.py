"""Stored pictures: their files and their visual features."""
