"""An annotator's work, from the claim to the review."""
