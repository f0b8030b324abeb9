"""Whole datasets: curating, counting, exporting and deleting them."""
