"""Baseline taggers, which rank words by their frequency or their position."""
