"""Bodies: what a searcher senses, and how it moves."""
