"""Searching a system's parameters on the dev split."""
