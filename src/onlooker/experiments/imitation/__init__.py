"""The experiments of Price & Boutilier: one file each, with its map and its claims."""
