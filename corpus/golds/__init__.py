"""Gold standards: their versions, and hiding the test gold."""
