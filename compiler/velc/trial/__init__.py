"""`velc sim`: a bundle's controller against its plant, and the files that show what happened."""

from velc.trial.running import Settings, Simulated, try_out

__all__ = ["Settings", "Simulated", "try_out"]
