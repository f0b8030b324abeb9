"""Text analysis, keys, phrases, and the indexes of knowledge about words."""
