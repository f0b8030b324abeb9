"""Scoring and comparing systems from Python, on plain data, a release or a server."""
