"""The body that moves freely, with a heading, in any layout."""
