"""The `velc` command."""

from velc.cli.process import main

__all__ = ["main"]
