"""Why no proof was found."""
