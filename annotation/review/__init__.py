"""An admin's review of the answers."""
