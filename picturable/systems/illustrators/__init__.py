"""The illustrators, which rank a pool of pictures for a text."""
