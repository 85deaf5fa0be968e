"""The list of forgeries, and the plants that many of them share."""

from functools import cache

FORGERIES = {}  # name: (the function, a pattern for the reason)
WALK = "state x  input u in [-1, 1]  next x = x + u\n"
GLIDE = "period 1  state x  input u in [-1, 1]  der x = u\n"
SPIN = "angle a  input u in [-4, 4]  next a = a + u\n"
BOX = "may leave the monitor's box"


def forgery(reason):
    def register(make):
        assert make.__name__ not in FORGERIES
        FORGERIES[make.__name__] = cache(make), reason
        return make

    return register
