"""The taggers of Leong, Mihalcea and Hassan 2010, section 5."""
