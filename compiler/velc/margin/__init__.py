"""`velc margin`: how far each uncertainty can grow with a proof still found."""

from velc.margin.growth import Growth, Margins, margins

__all__ = ["Growth", "Margins", "margins"]
