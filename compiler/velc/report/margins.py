"""How much room the tube leaves to each constraint."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.model.expression import names_in
from velc.model.margins import margin_of, short_of
from velc.model.place import Place
from velc.model.predicate import Clause, Comparison, comparisons
from velc.proof.demands import AT_THE_END, Demand, bounds_for
from velc.proof.natural import settles
from velc.report.scene import Piece, Scene


@frozen(eq=False)
class Margin:
    """`room` is over the steps of one piece, and infinite where nothing is demanded. `unit` is that of its least."""

    text: str
    place: Place
    room: Array
    unit: str

    @property
    def least(self) -> float:
        return float(self.room.min())

    @property
    def is_at_stake(self) -> bool:
        return self.least < np.inf

    @property
    def step(self) -> int:
        return int(self.room.argmin())


Margins = dict[object, tuple[Margin, Piece]]


def margins_of(scene: Scene) -> Margins:
    """For each clause, range and `slew`: its margin in the piece where that is least."""
    tightest: Margins = {}
    for piece in scene.pieces:
        for key, margin in (*_clauses(piece), *_commands(piece)):
            if key not in tightest or margin.least < tightest[key][0].least:
                tightest[key] = margin, piece
    return tightest


def _clauses(piece: Piece) -> Iterator[tuple[Clause, Margin]]:
    found: dict[Clause, Margin] = {}
    for demand in piece.demands:
        clause, room = demand.clause, np.full(len(piece.edge) + 1, np.inf)
        ahead = int(demand.parts == AT_THE_END)
        least, unit = _room(demand, piece)
        room[demand.steps.start + ahead : demand.steps.stop + ahead] = least
        if before := found.get(clause):
            unit, room = unit if room.min() < before.least else before.unit, np.minimum(room, before.room)
        found[clause] = Margin(clause.text, clause.place, room, unit)
    yield from found.items()


def _room(demand: Demand, piece: Piece) -> tuple[Array, str]:
    """The room at each of the demand's steps, and the unit of the comparison that leaves the least."""
    system, scores = piece.system, {}
    for comparison in comparisons(demand.clause.predicate):
        swept = piece.tube.quantities[demand.steps, demand.parts, system.quantities[comparison.quantity]]
        room = _short_of(comparison, swept[..., int(comparison.upper)])
        if demand.steps.start == 0 and room[0, 0] < 0:  # `init` may touch a limit, which the rounded tube crosses.
            judged = bounds_for(comparison, demand, system, piece.tube, piece.edge.is_first)
            room[0, 0] = min(_short_of(comparison, judged)[0, 0], 0)
        certain = settles(comparison, system.spans[comparison.quantity])
        scores[comparison] = np.full_like(room, np.inf) if certain else room
    true = np.full(piece.tube.quantities[demand.steps, demand.parts].shape[:2], np.inf)
    room = margin_of(demand.clause.predicate, scores.__getitem__, true).value
    deciding = (each for each, score in scores.items() if score.flat[room.argmin()] == room.min())
    return room.min(1), next(map(_unit, deciding), "")


def _short_of(comparison: Comparison, bounds: Array) -> Array:
    return _defined(short_of(comparison, bounds))


def _unit(comparison: Comparison) -> str:
    quantity = comparison.quantity
    names = ", ".join(sorted(names_in([quantity])))
    return names if quantity.op in ("variable", "wrap") else f"an expression of {names}"


def _commands(piece: Piece) -> Iterator[tuple[object, Margin]]:
    for index, command in enumerate(piece.system.model.inputs):
        (least, greatest), name = piece.system.interface.inputs[index].limits, command.name
        fixed = ~piece.edge.gain[:, index].any(-1)
        low, high = np.where(fixed, piece.edge.command[:, index], piece.tube.commands[:, index].T)
        room = _defined(np.minimum(low - least, greatest - high))
        yield (name, "range"), Margin(f"{name} in [{least:.6g}, {greatest:.6g}]", command.place, room, name)
        if command.slew:
            size = float(command.slew.size)
            room = _defined(size - np.abs(piece.tube.changes[:, index]).max(-1))
            yield (name, "slew"), Margin(f"slew {name} within {size:.6g}", command.slew.place, room, name)


def _defined(room: Array) -> Array:
    return np.where(np.isnan(room), -np.inf, room)
