"""Best, out-of-ten, top K, agreement and significance."""
