"""Noise columns that are parallel at every step become one. That loses only rounding, and spares the reduction."""

import numpy as np
from attrs import evolve

from velc.proof.ball import EPSILON, up
from velc.proof.steps import Steps


def merged(steps: Steps, moving: int) -> Steps:
    """Each column is factor * unit + residue, for its group's unit. Any groups are sound, as the residue is bounded.

    The last `moving` columns are a box, and take the residues.
    """
    columns, box = steps.noise[:, 1 : 1 + moving, :-moving], steps.noise[..., -moving:].copy()
    scaled = columns / steps.bound[1:, 1 : 1 + moving, None]
    lead = np.abs(scaled).argmax(1, keepdims=True)
    factors, lengths = np.take_along_axis(columns, lead, 1), np.take_along_axis(scaled, lead, 1)
    mixer = np.cos(np.arange(len(columns) * moving)).reshape(-1, moving)
    marks = np.einsum("tic,ti->c", scaled / np.where(lengths == 0, 1, lengths), mixer).round(8)
    _, firsts, groups = np.unique(marks, True, True)
    order = np.argsort(firsts)
    firsts, groups = firsts[order], np.argsort(order)[groups]
    units = columns[..., firsts] / np.where(factors == 0, 1, factors)[..., firsts]
    totals = np.zeros((len(firsts), len(columns)))
    np.add.at(totals, groups, np.abs(factors[:, 0]).T)
    sums = units * up(totals.T)[:, None]
    # Each product of a unit is rounded once, there and in `sums`.
    residue = np.abs(columns - units[..., groups] * factors).sum(2) + 2 * EPSILON * np.abs(sums).sum(2)
    diagonal = np.s_[:, 1 + np.arange(moving), np.arange(moving)]
    box[diagonal] = up(box[diagonal] + residue)
    sums = np.pad(sums, ((0, 0), (1, box.shape[1] - 1 - moving), (0, 0)))
    return evolve(steps, noise=np.concatenate([sums, box], 2))
