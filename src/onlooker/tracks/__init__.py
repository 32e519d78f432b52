"""Paths: the `Track` type and its readers."""
