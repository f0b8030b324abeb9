"""Taggers that count, or take words by their place. They are the baselines of every table."""
