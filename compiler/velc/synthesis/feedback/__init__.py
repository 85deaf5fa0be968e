"""Gains about a reference, and the tube that they give."""
