"""Reading a dataset as it arrives. `layouts` picks a reader, and all yield the same `entries`."""
