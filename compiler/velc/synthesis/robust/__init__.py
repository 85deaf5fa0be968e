"""The edge solver that looks for a proof first: a slow reference, an LQG controller, and cells of the parameters."""
