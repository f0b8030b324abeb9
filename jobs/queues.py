"""The broker's queues. Training has its own queue, so that it cannot hold up short work."""

SHORT_QUEUE = "picturable.short"
LONG_QUEUE = "picturable.long"
QUEUES = {"short": SHORT_QUEUE, "long": LONG_QUEUE}
