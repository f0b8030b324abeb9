"""A campaign as a whole: preparing, changing, freezing and deleting it."""
