"""How well a strategy predicts real tracks and resembles them."""
