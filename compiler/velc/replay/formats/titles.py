"""Which column, or which field of a topic, holds each variable."""

import re
import shlex
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence

from attrs import frozen

from velc.language import Model, TaskError
from velc.language.hints import similar
from velc.simulate.run import read_by

_MEASURED = ("measured_{}", "{}_measured", "meas_{}", "{}_meas")
_MOST_LISTED = 12

Complaint = Callable[[str, str], TaskError]


@frozen
class Wanted:
    """`spellings` has the titles that each reading and command may have, the best first.

    `given` is what `--column` said, and `own` every name of the model.
    """

    spellings: dict[str, tuple[str, ...]]
    given: Mapping[str, str]
    own: frozenset[str]

    @classmethod
    def of(cls, model: Model, given: Mapping[str, str]) -> "Wanted":
        readings, commands = [each.name for each in read_by(model)], [each.name for each in model.inputs]
        for name in given:
            if name not in (*readings, *commands, "time", "step"):
                hint = f"a log has the columns {', '.join(readings + commands)}, time and step"
                is_hidden = any(state.name == name for state in model.states)
                raise TaskError(f"--column names `{name}`" + ", which is hidden" * is_hidden, hint=hint)
        others = (each.name for group in (model.states, model.disturbances, model.parameters) for each in group)
        own = frozenset([*readings, *commands, *others])
        spellings = {name: (*(apart(form.format(name), own) for form in _MEASURED), name) for name in readings}
        spellings |= {name: (name,) for name in commands}
        return cls(spellings | {name: (given[name],) for name in spellings if name in given}, given, own)

    def among(self, titles: Sequence[str], complain: Complaint, noun: str = "column") -> dict[str, int]:
        """The index in `titles` of each variable."""
        found: dict[str, int] = {}
        for name, spellings in self.spellings.items():
            # The column that bears the name of another variable is that variable's.
            open_to = ["" if title in self.own and title not in spellings else title for title in titles]
            index = first_of(name, spellings, open_to, complain)
            if index is None:
                raise complain(f"the log has no {noun} `{spellings[-1]}`", _advice(name, spellings[-1], titles))
            if twin := next((other for other, taken in found.items() if taken == index), None):
                raise complain(f"one {noun} would be both `{twin}` and `{name}`", "give each its own with --column")
            found[name] = index
        return found

    def notes(self, titles: Mapping[str, str]) -> tuple[str, ...]:
        """Which titles were taken for a variable although they are neither its name nor what the user gave."""
        taken = [
            f"`{name}` from `{title}`"
            for name, title in titles.items()
            if plain(title) != plain(self.spellings[name][-1])
        ]
        return (f"read {', '.join(taken)}",) if taken else ()


def first_of(name: str, spellings: Sequence[str], titles: Sequence[str], complain: Complaint) -> int | None:
    """The title that matches the earliest spelling: exactly, or else loosely, or else by the end of its path."""
    readings: tuple[Callable[[str], list[str]], ...] = (lambda title: [plain(title)], endings)
    for spelling in spellings:
        exact = [index for index, title in enumerate(titles) if title == spelling]
        loose = ([i for i, title in enumerate(titles) if title and plain(spelling) in way(title)] for way in readings)
        found = exact or next(filter(None, loose), [])
        if len(found) > 1:
            one, other = (titles[index] for index in found[:2])
            if one == other:
                raise complain(f"columns {found[0] + 1} and {found[1] + 1} could both be `{spelling}`", "rename one")
            hint = f"choose with {column_option(name, one)}" + _listed([titles[index] for index in found], "\nit has")
            raise complain(f"`{one}` and `{other}` could both be `{spelling}`", hint)
        if found:
            return found[0]
    return None


def plain(title: str) -> str:
    """Without letter case, and without the signs that only part words."""
    return re.sub(r"[\s_\-./%#]", "", unicodedata.normalize("NFC", title)).casefold()


def endings(title: str) -> list[str]:
    """`/cart/speed.data`, in which ROS wraps a lone number, ends in `speed` and in `cartspeed`."""
    paths = {title, re.sub(r"(?i)[./]data$", "", title)}
    split = [re.split(r"[./]", path) for path in paths]
    return [plain("".join(parts[start:])) for parts in split for start in range(len(parts))]


def with_unit(title: str) -> tuple[str, str]:
    """`speed (m/s)` is `speed` and `m/s`. An index, as in `q[0]`, is no unit."""
    match = re.fullmatch(r"(.+?)\s*[(\[](?!\d+[)\]])([^()\[\]]*)[)\]]", title)
    return (match[1], match[2].strip()) if match else (title, "")


def apart(title: str, own: frozenset[str]) -> str:
    """The title that `velc sim` gives a column of its own, which yields to the model's names."""
    return apart(title + "_", own) if title in own else title


def column_option(name: str, title: str) -> str:
    return f"--column {name}={shlex.quote(title)}"


def _advice(name: str, title: str, titles: Sequence[str]) -> str:
    def distance(other: str) -> tuple[bool, bool]:
        """Those that hold the title come first, and then those of its topic."""
        return plain(title) not in plain(other), not other.startswith(title.split(".")[0] + ".")

    def lines() -> Iterator[str]:
        if near := [each for each in titles if plain(title) in endings(with_unit(each)[0])]:
            yield f"did you mean `{near[0]}`? then pass {column_option(name, near[0])}"
        else:
            yield f"{similar(title, titles)} pass --column {name}=TITLE".strip()
            yield _listed(sorted(filter(None, titles), key=distance), "it has")
        yield f"units must be the task file's, or else pass --scale {name}=FACTOR"

    return "\n".join(lines())


def _listed(titles: Sequence[str], lead: str) -> str:
    rest = f" and {len(titles) - _MOST_LISTED} more" if titles[_MOST_LISTED:] else ""
    return f"{lead} {', '.join(title[:80] for title in titles[:_MOST_LISTED])}{rest}"
