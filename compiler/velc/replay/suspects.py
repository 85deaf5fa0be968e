"""Other readings of a log, tried when it fails, since wider bounds are the wrong cure for a log that is misread."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from attrs import evolve, frozen

from velc.language import Model, TaskError
from velc.replay.examination import Examination, examine
from velc.replay.options import Options
from velc.replay.precision import coarse_names, scaled
from velc.replay.recording import Recording

logger = logging.getLogger(__name__)

_DEGREE = math.pi / 180
_TO_SI = {"mm": 1e-3, "cm": 1e-2, "km": 1e3, "in": 0.0254, "ft": 0.3048, "km/h": 1 / 3.6, "rpm": math.tau / 60}
_TO_SI |= {"deg": _DEGREE, "degrees": _DEGREE, "°": _DEGREE, "mrad": 1e-3, "%": 1e-2}
_STEADY = 0.01  # Of a period. Stamps that are no further off their ticks tell nothing new.


@frozen
class Suspect:
    """With `option`, the stated bounds explain the log. `cause` says why that may be."""

    cause: str
    option: str


def find_suspect(recording: Recording, model: Model, options: Options, first: Examination) -> Suspect | None:
    """The first of them that explains the log, alone or with the rounding allowed too, and leaves no new gap."""
    candidates = list(_candidates(recording, model, options, first))
    if not options.rounded and (names := coarse_names(scaled(recording, options), model)):
        have = f"`{'`, `'.join(names)}` {'have' if names[1:] else 'has'}"
        rounding = Suspect(f"{have} too few digits to test the bounds: log more, or allow for rounding", "--rounded")
        both = [
            (Suspect(f"{each.cause}; and {rounding.cause}", f"{each.option} --rounded"), evolve(other, rounded=True))
            for each, other in candidates
        ]
        candidates = [*[(rounding, evolve(options, rounded=True))] * (not first.fits), *candidates, *both]
    logger.info("trying other readings of the log")
    for suspect, other in candidates:
        with suppress(TaskError):
            found = examine(recording, model, other)
            is_whole = not found.coverage.gaps
            if found.fits and (is_whole or (not first.fits and found.coverage.skipped <= first.coverage.skipped)):
                return evolve(
                    suspect, option=suspect.option + " --allow-gaps" * (not is_whole and not other.allow_gaps)
                )
    return None


def _candidates(
    recording: Recording, model: Model, options: Options, first: Examination
) -> Iterator[tuple[Suspect, Options]]:
    log, gaps = first.log, first.coverage.gaps
    units = {name: each.unit for name, each in recording.signals.items() if name not in options.scales}
    if not first.fits and (factors := {name: factor for name, unit in units.items() if (factor := _factor(unit))}):
        cause = "the log has " + ", ".join(f"`{name}` in {units[name]}" for name in factors)
        option = " ".join(f"--scale {name}={factor:.12g}" for name, factor in factors.items())
        yield Suspect(cause, option), evolve(options, scales={**options.scales, **factors})
    is_uneven = not (np.abs(np.diff(log.times) - log.durations) <= _STEADY).all()
    if model.continuous and not options.as_stamped and recording.unit != "step" and (gaps or is_uneven):
        cause = "the timing is uneven, and the proof is for a controller that keeps its period; to test the plant alone"
        yield Suspect(cause, "--as-stamped"), evolve(options, as_stamped=True)
    if gaps and not options.hold and not log.commanded[log.commanded.argmax() :].all():
        yield Suspect("a command may be logged only when it changes", "--hold"), evolve(options, hold=True)
    if not first.fits and model.delay and not options.applied:
        cause = "the commands act with no delay: either `delay` is wrong, or they are logged as applied"
        yield Suspect(cause, "--applied"), evolve(options, applied=True)


def _factor(unit: str) -> float | None:
    """To SI, for a unit or for its rate of change."""
    return _TO_SI.get(re.sub(r"/s(ec)?(\^?2|²|/s)?$", "", unit.casefold()))
