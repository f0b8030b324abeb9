"""The sources of knowledge about words that an admin has added, and the job that builds them."""
