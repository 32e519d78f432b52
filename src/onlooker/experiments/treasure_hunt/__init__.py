"""Felkin & Kodratoff's blindfolded treasure hunt: synthetic demonstrators, and the claims."""
