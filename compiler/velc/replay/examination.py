"""One recording, read under one set of options and fitted with the stated bounds."""

import numpy as np
from attrs import frozen

from velc.language import Model
from velc.replay.alignment import alignments, one_sample_each
from velc.replay.clock import in_periods
from velc.replay.coverage import Coverage, coverage
from velc.replay.defects import Explanation
from velc.replay.fit import Fit, fit
from velc.replay.log import Log
from velc.replay.options import Options
from velc.replay.precision import scaled, with_allowed_rounding
from velc.replay.recording import Array, Recording
from velc.simulate.uncertainty import uncertainties


@frozen(eq=False)
class Examination:
    """`recording` is in the task's units, with its times in periods."""

    recording: Recording
    log: Log
    coverage: Coverage
    explanation: Explanation
    fit: Fit

    @property
    def fits(self) -> bool:
        return not self.fit.excess.any()


def prepared(recording: Recording, model: Model, options: Options) -> Recording:
    recording = in_periods(scaled(recording, options), model, options)
    return one_sample_each(with_allowed_rounding(recording, model, options), model)


def examine(recording: Recording, model: Model, options: Options) -> Examination:
    """Under the first alignment that explains the whole log, or else the best. Raises `TaskError`."""
    recording, tried = prepared(recording, model, options), []
    for log in alignments(recording, model, options):
        covered = coverage(recording, log, model, options)
        if covered.steps:
            explanation = Explanation(model, log)
            with np.errstate(all="ignore"):
                tried.append(Examination(recording, log, covered, explanation, fit(explanation, uncertainties(model))))
            if tried[-1].fits and not covered.gaps:
                break
    if not tried:
        hint = f"it needs the measurements and commands of {model.delay + 2} steps in a run"
        hint += "".join(f"\nbut {gap.reason}" for gap in covered.gaps[:1])
        hint += "\nif a command is logged only when it changes, pass --hold" * (not log.commanded.all())
        raise recording.error(None, "the log holds no whole step", hint)
    scale = np.median(tried[0].fit.allowed, 0)
    return min(tried, key=lambda each: (_shortfall(each.fit, scale), each.coverage.skipped, len(each.coverage.gaps)))


def _shortfall(found: Fit, scale: Array) -> float:
    return float(np.sum(np.abs(np.nan_to_num(found.excess, nan=np.inf, posinf=np.inf)) / scale))
