"""Background jobs, whose state is kept in the database."""
