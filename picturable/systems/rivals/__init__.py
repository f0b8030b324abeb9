"""Taggers of other makers, run through their own libraries or servers."""
