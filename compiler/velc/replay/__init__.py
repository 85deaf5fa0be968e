"""`velc replay`: a robot's log, held against the model."""

from velc.replay.findings import Replayed, replay

__all__ = ["Replayed", "replay"]
