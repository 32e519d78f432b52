"""The walker's hands: Felkin & Kodratoff's way from observables to body movements (section 4)."""
