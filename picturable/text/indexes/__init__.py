"""Knowledge about words, in files that are built once and then only read."""
