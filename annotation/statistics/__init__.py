"""What a campaign's answers say about its progress, its agreement and its people."""
