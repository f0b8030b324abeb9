"""Readers of datasets. `layouts` picks a reader, and every reader yields types from `entries`."""
