"""Who may work on a campaign, and how they join it."""
