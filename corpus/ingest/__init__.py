"""Importing files.

Data flows from `sources` through `rows` and `contents` to `items`: a source is opened, its entries
become waiting rows, each row's record and picture are read, and these are saved as an item. `jobs`
puts the steps in order, and `previews` shows the first rows.
"""
