"""Statistics on a campaign's progress, agreement and annotators."""
