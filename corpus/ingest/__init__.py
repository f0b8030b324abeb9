"""Importing files, in one direction: `sources`, then `rows`, then `contents`, then `items`.

A source is opened, its entries become waiting rows, each row's record and picture are read, and
those are saved as items. `jobs` puts these steps in order, and `previews` shows the first rows.
"""
