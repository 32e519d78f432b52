"""From recorded steps to a model."""
