"""Everyday control tasks from a seed. With `benchmarks` on the path: `from everyday import task`."""

from everyday.generator import task

__all__ = ["task"]
