"""Photographs as items: knowing one by its pixels, and keeping a dataset in step with a folder."""
