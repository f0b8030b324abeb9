"""The leaderboard: its rows, and how they are shown and written."""
