"""The files from which knowledge is built: word lists, photo tags and Wikipedia dumps."""
