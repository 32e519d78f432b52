"""Changes of strategy: their triggers, and finding them in logs."""
