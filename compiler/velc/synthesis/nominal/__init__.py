"""The undisturbed plant, and the optimisation of a reference along a route."""
