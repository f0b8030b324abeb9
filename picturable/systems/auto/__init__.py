"""`auto` and `auto-vision`, which need no training."""
