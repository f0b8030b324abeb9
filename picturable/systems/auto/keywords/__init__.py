"""Keywords for a picture: plain nouns, settled compounds, whole names and their broader words."""
