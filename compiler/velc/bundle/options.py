"""How a build is to search."""

import os
from pathlib import Path

from attrs import frozen

from velc.bundle.results import Invalid, unless_positive
from velc.controller import FLOAT_TYPES, Precision
from velc.language import Model, TaskError

TIME_LIMIT = 50.0
LEARNING_TIME_LIMIT = 1800.0


@frozen
class Options:
    """As for `build`. A teacher's file is held as `network`, so that the options can go to another machine."""

    precision: Precision
    time_limit: float
    fresh: bool
    teacher: str | None = None
    network: bytes | None = None
    seed: int = 0
    guided: bool = False
    force: bool = False

    def refusal_of(self, model: Model) -> Invalid | None:
        """Why the teacher cannot teach that task."""
        if self.teacher is not None and (error := _unteachable(model)):
            return Invalid(str(error), error.place)
        if self.network is None:
            return None
        from velc.synthesis.learning.network import Network, Unusable
        from velc.synthesis.learning.world import World

        try:
            Network(self.network, World(model, self.precision))
        except Unusable as error:
            return unusable(self.teacher, error)
        return None


def _unteachable(model: Model) -> TaskError | None:
    hint = "build without --teacher"
    for state in (state for state in model.states if state.is_hidden):
        return TaskError(f"--teacher needs every state measured, and `{state.name}` is hidden", state.place, hint)
    for output in model.outputs:
        return TaskError(f"--teacher cannot use the output `{output.name}`", output.place, hint)
    if model.cost is not None:
        message = "--teacher follows the teacher's motion, so it cannot make `cost` small"
        return TaskError(message, model.cost.place, f"remove the `cost`, or {hint}")
    return None


def options_of(
    precision: Precision,
    time_limit: float | None,
    fresh: bool,
    teacher: str | os.PathLike[str] | None,
    seed: int,
    guided: bool,
    force: bool = False,
) -> Options | Invalid:
    if precision not in FLOAT_TYPES:
        return Invalid(f"error: the precision must be `single` or `double`, not {precision!r}")
    if time_limit is None:
        time_limit = TIME_LIMIT if teacher is None else LEARNING_TIME_LIMIT
    if (refusal := unless_positive("the time limit", time_limit)) is not None:
        return refusal
    if not 0 <= seed < 2**32:
        return Invalid(f"error: the seed must be from 0 to {2**32 - 1}, not {seed}")
    if teacher != "sac" and (guided or seed):
        return Invalid(f"error: {'--guided' if guided else '--seed'} is for training, so it needs --teacher sac")
    if teacher is None:
        return Options(precision, time_limit, fresh, force=force)
    from velc.synthesis.learning import INSTALL, has_extra

    if not has_extra():
        return Invalid(f"error: --teacher needs torch and the rest of the `learn` extra\n  {INSTALL}")
    if teacher == "sac":
        return Options(precision, time_limit, True, "sac", None, seed, guided, force)
    from velc.synthesis.learning.network import Unusable, read_network

    try:
        return Options(precision, time_limit, True, os.fspath(teacher), read_network(Path(teacher)), force=force)
    except Unusable as error:
        return unusable(os.fspath(teacher), error)


def unusable(teacher: str | None, reason: Exception) -> Invalid:
    return Invalid(f"error: cannot learn from {teacher}\n  {reason}")
