"""`velc new`: a first task for each plant of the library. Each .vel file here builds as it stands."""

from velc.starters.writing import Started, plants, start

__all__ = ["Started", "plants", "start"]
