"""Places: the `Layout` type and its readers."""
