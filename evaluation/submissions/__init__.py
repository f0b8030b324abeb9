"""Outside systems: the inputs that they download, and the answers that they upload."""
