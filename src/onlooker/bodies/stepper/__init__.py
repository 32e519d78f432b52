"""The body that moves from cell to cell."""
