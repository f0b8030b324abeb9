"""A run of one system on one dataset: its plan, its job, its models and its exports."""
