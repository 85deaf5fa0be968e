"""The set with which an edge begins, about the centre of its first row."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from velc.controller import Array
from velc.proof.ball import TURN, Ball, up
from velc.proof.cover import Box
from velc.proof.rejection import require
from velc.proof.system import System
from velc.proof.zonotope import from_box


def initial_box(system: System) -> Box:
    return tuple(state.initial.outer for state in system.states)


def start_set(system: System, box: Box, centre: Array) -> Array:
    """The zonotope, in the sweep's coordinates, of runs that start in `box`.

    The box holds the states. Past commands are idle and z is 0, unless it goes on to hold those too.
    """
    idle = [Fraction(command.idle) for command in system.interface.inputs] * system.interface.history
    kept = [(value, value) for value in (*idle, *[Fraction(0)] * system.blocks.memory)]
    offset = _offset(system, _ball((*box, *kept)[: system.blocks.moving]), centre)
    return from_box(Ball.join([offset, Ball.of(np.zeros_like(system.parameters.middle), system.parameters.radius)], 0))


def hull_of(system: System, zonotopes: Sequence[Array], centre: Array) -> Box:
    """A box that holds the states of those sets."""
    rows, middle = system.blocks.of_states, Ball.of(centre[: system.blocks.states])
    balls = [Ball.of(each[rows, 0], up(np.abs(each[rows, 1:]).sum(1))) + middle for each in zonotopes]
    low, high = np.min([ball.low for ball in balls], 0), np.max([ball.high for ball in balls], 0)
    require(np.isfinite([low, high]), "the set that an edge hands on cannot be bounded")
    return tuple(zip(map(Fraction, low), map(Fraction, high), strict=True))


def handed_set(system: System, zonotope: Array, hull: Box, piece: Box, old: Array, new: Array) -> Array:
    """A set about the centre `new` that holds the part of `zonotope`, about `old`, whose states are in `piece`.

    A state that `piece` bounds more tightly than `hull` gets that interval, and forgets how it is tied to the others.
    """
    moving, rows = system.blocks.moving, system.blocks.of_moving
    is_cut = np.pad([side != whole for side, whole in zip(piece, hull, strict=True)], (0, moving - len(piece)))
    centre = Ball.of(zonotope[rows, 0]) + Ball.of(old)
    cut = Ball.join([_ball(piece), centre[len(piece) :]], 0)
    values = Ball(np.where(is_cut, cut.middle, centre.middle), np.where(is_cut, cut.radius, centre.radius))
    offset = _offset(system, values, new)
    handed = np.hstack([zonotope, np.zeros((len(zonotope), moving))])
    handed[rows] = np.column_stack([offset.middle, zonotope[rows, 1:] * ~is_cut[:, None], np.diag(offset.radius)])
    return handed


def _ball(box: Box) -> Ball:
    return Ball.join([Ball.around(*ends)[None] for ends in box], 0)


def _offset(system: System, values: Ball, centre: Array) -> Ball:
    """The moving blocks less their centre, and less whole turns."""
    moving = system.blocks.moving
    offset = values - Ball.of(centre)
    return offset - Ball.of(np.where(system.is_angle[:moving], np.round(offset.middle / math.tau), 0)) * TURN
