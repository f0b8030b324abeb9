"""A campaign's tags, imported from files and exported to them."""
