"""Individuals and groups, beside the pool."""
