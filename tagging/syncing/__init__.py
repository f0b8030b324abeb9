"""`picturable sync`: from a folder to its dataset, and the corrected tags back into the files."""
