from knowledge import builds  # noqa: F401
