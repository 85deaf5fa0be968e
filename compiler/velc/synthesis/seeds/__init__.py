"""First guesses at a reference."""
