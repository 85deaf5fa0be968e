"""A time-varying linear policy along a route, not yet proved."""

import numpy as np
from attrs import evolve, frozen

from velc.controller import Array
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.nominal.reference import Reference, wrapped
from velc.synthesis.nominal.scales import Scales

MOST_SHIFT = 0.3  # In scales, for one linearisation.


@frozen(eq=False)
class Draft:
    plant: Plant
    scales: Scales
    reference: Reference
    gain: Array  # (steps, inputs, moving)

    @property
    def scale(self) -> Array:
        """Of the states and past commands, (moving,)."""
        return self.scales.of_points(self.plant, self.reference.states)[: self.plant.moving]

    @property
    def half_range(self) -> Array:
        return np.diff(self.plant.limits)[:, 0] / 2

    def commands_at(self, states: Array, steps: slice = slice(None)) -> Array:
        """The policy at those steps, for states of shape (..., steps, moving)."""
        errors = wrapped(states - self.reference.states[:-1][steps], self.plant.system.is_angle)
        return self.reference.commands[steps] + (self.gain[steps] @ errors[..., None])[..., 0]

    def centred(self) -> "Draft":
        """The same policy, written about its own undisturbed run and the orbit of its loop: one Newton step to them."""
        plant, reference, moving = self.plant, self.reference, self.plant.moving
        linear, scale, loop = plant.linearise(reference.points), self.scale, reference.loop
        closed = linear.motion[..., :moving] + linear.motion[..., moving:-1] @ self.gain
        gaps = wrapped(linear.following - reference.states[1:], plant.system.is_angle)
        shifts = np.zeros_like(reference.states)
        for t in range(len(reference)):
            if t == loop:
                lap, drift = np.eye(moving), shifts[t]
                for motion, gap in zip(closed[t:], gaps[t:], strict=True):
                    lap, drift = motion @ lap, motion @ drift + gap
                # A direction that no lap changes stays as the prefix left it.
                pull, gap = (np.eye(moving) - lap) * scale / scale[:, None], (drift - shifts[t]) / scale
                if np.isfinite(np.sum(pull**2) + np.sum(gap**2)):
                    shifts[t] += scale * np.linalg.lstsq(pull, gap, 1e-7)[0]
            shifts[t + 1] = closed[t] @ shifts[t] + gaps[t]
        if loop is not None:
            shifts[-1] = shifts[loop]
        shifts = np.nan_to_num(shifts)
        shifts /= max(1.0, np.abs(shifts / scale).max() / MOST_SHIFT)
        commands = reference.commands + (self.gain @ shifts[:-1, :, None])[..., 0]
        return evolve(self, reference=evolve(reference, states=reference.states + shifts, commands=commands))
