"""The time limit. Every other budget counts rounds, so a build that ends in time is the same on every run."""

import time

from attrs import frozen


class OutOfTime(Exception):
    pass


@frozen
class Clock:
    deadline: float

    @classmethod
    def allowing(cls, seconds: float) -> "Clock":
        return cls(time.monotonic() + seconds)

    def share(self, part: float) -> "Clock":
        """A clock that allows that part of the time left."""
        return Clock.allowing(part * (self.deadline - time.monotonic()))

    def has_run_out(self) -> bool:
        return time.monotonic() > self.deadline

    def check(self) -> None:
        if self.has_run_out():
            raise OutOfTime
