"""`ranker` and `ranker-vision`, which learn from a gold which words are tags."""
