"""The message about the nearest miss."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np

from velc.controller import MAX_SUBSTEPS, Certificate, Malformed
from velc.model.graph import Graph
from velc.model.predicate import Clause, comparisons
from velc.synthesis.attempts import Attempts
from velc.synthesis.clock import Clock, OutOfTime
from velc.synthesis.design import Design
from velc.synthesis.failure.causes import dearest_limit, widest_source
from velc.synthesis.failure.estimated import estimated_miss, unseen_states
from velc.synthesis.failure.misses import Miss, misses_of
from velc.synthesis.feedback.envelope import Envelope, envelope_of
from velc.synthesis.nominal.descent import FEASIBLE
from velc.synthesis.nominal.limits import domain_of
from velc.synthesis.nominal.motion import reserve_for
from velc.synthesis.package import Piece, as_stored, certificate_of

MOST_MISSES = 3
TIDYING_SECONDS = 2.0  # Past the time limit, to make the nearest miss obey the plant.


class NoProof(Exception):
    """The text names what could not be met. It does not say that the task is impossible.

    `nearest` is the nearest miss, if there is one to show. It does not verify.
    """

    def __init__(self, message: str, nearest: Certificate | None = None) -> None:
        super().__init__(message)
        self.nearest = nearest


def explain(graph: Graph, tried: Sequence[Attempts], rejection: str | None, time_limit: float | None) -> NoProof:
    """The outcome of a search that tried those ways, and was cut short if `time_limit` is given."""
    if not tried and (hurried := [stage for stage in graph.stages if stage.has_no_time]):
        return NoProof(
            f"error: no proof found for {named(hurried[0].goal)}\n"
            "  its `within` comes to 0 steps, and each part of a task takes at least one"
        )
    misses: list[Miss] = []
    nearest = cause = None
    with contextlib.suppress(np.linalg.LinAlgError, Malformed):
        if design := _nearest(tried):
            descent, envelope = design.descent, _last_envelope(design)
            misses = misses_of(descent, envelope)[:MOST_MISSES]
            if misses and misses[0].watched:
                cause = widest_source(descent, envelope, *misses[0].watched)
            elif descent.violation > FEASIBLE:
                cause = dearest_limit(descent)
            nearest = certificate_of([Piece.of(descent.plant.system, descent.reference.route, envelope)])
    first = misses[0].clause if misses else tried[0].route.stages[-1].goal if tried else None
    lines = [f"error: no proof found for {named(first)}" if first else "error: no proof found"]
    for miss in misses:
        lines.append(f"  {miss.detail}" if miss.clause is first else f"  and for {named(miss.clause)}: {miss.detail}")
    if cause:
        lines.insert(2, f"  {cause}")
    if rejection and not misses:
        lines.append(f"  the checker rejected the nearest miss: {rejection}")
    lines += dict.fromkeys(line for attempts in tried for line in _touches(attempts))
    if (rate := max((attempts.stiffness for attempts in tried), default=0)) > 2 * MAX_SUBSTEPS:
        lines.append(f"  the plant is too stiff: one of its states settles {rate:.0f} times within a period")
        lines.append("  replace that state by the value at which it settles, or shorten the period")
    if len(tried) > 1:
        lines.append(f"  that is the nearest miss of {len(tried)} ways to do the task")
    return NoProof("\n".join([*lines, *_cut_short(time_limit)]), nearest)


def explain_estimate(tried: Sequence[Attempts], time_limit: float | None) -> NoProof | None:
    """The same for a plant that is partly measured. None if the search failed before it came to feedback."""
    tunings = [attempts.tuning for attempts in tried if attempts.tuning]
    if not tunings:
        return None
    nearest = min(tunings, key=lambda tuning: tuning.shortfall)
    miss = estimated_miss(nearest)
    lines = [f"error: no proof found for {named(miss.clause)}", f"  {miss.detail}"]
    if unseen := unseen_states(nearest.course.plant.system):
        lines.append(f"  no reading depends on {', '.join(f'`{name}`' for name in unseen)}; try another `output`")
    return NoProof("\n".join([*lines, *_cut_short(time_limit)]))


def _cut_short(time_limit: float | None) -> Iterator[str]:
    if time_limit is not None:
        yield f"  the search stopped at its limit of {time_limit:g} s; try a longer `--time-limit`"


def _touches(attempts: Attempts) -> Iterator[str]:
    """A run that starts exactly on a limit can be proved only if it leaves the limit at once."""
    system, first = attempts.system, attempts.route.stages[0]
    predicates = [clause.predicate for clause in (*system.model.always, *first.ensure)]
    for predicate in (*predicates, *filter(None, map(domain_of, system.nodes))):
        for comparison in comparisons(predicate):
            name, end = comparison.quantity.name, system.spans_at_start[comparison.quantity][comparison.upper]
            if name in system.names[: len(system.states)] and end == comparison.limit.low:
                limit = float(comparison.limit)
                yield f"  `init` lets `{name}` start exactly on its limit of {limit:g}; try leaving a little room"


def named(clause: Clause) -> str:
    text = clause.text if clause.text.startswith("the domain") else f"`{clause.text}`"
    return f"{text} ({clause.place})"


def _nearest(tried: Sequence[Attempts]) -> Design | None:
    if designs := [attempts.nearest for attempts in tried if attempts.nearest]:
        return min(designs, key=lambda design: design.excess)
    if stuck := [descent for attempts in tried for descent in (attempts.sketched, attempts.stuck) if descent]:
        design = Design(min(stuck, key=lambda descent: descent.violation))
        design.granted = reserve_for(design.descent, 1e-4)
        return design
    return None


def _last_envelope(design: Design) -> Envelope:
    """The tube about a reference that obeys the plant, whatever that does to the limits."""
    descent = design.descent
    descent.clock, descent.trust = Clock.allowing(TIDYING_SECONDS), 0.5
    design.resample(descent.whole_steps(), fix_time=True)
    with contextlib.suppress(OutOfTime):
        for _ in range(12):
            descent.step(descent.limits(design.granted), design.granted, None, slack=1e-5)
    reference, widths = as_stored(descent.plant, descent.reference), design.widths
    for _ in range(4):
        envelope = envelope_of(descent.plant, descent.scales.box, reference, design.gains.table, widths, exact=False)
        widths = envelope.next_widths(lead=0.0)
    return envelope
