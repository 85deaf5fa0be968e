"""The search for the plan of least (cycle, prefix) steps.

It is lazy. An edge counts as instant until a motion through it has been sketched. A way is sketched only while it
could still be the cheapest, and proved only while its sketch could still beat the best certificate.
"""

import contextlib
import logging
import math
import time

import numpy as np
from attrs import evolve

from velc.controller import Certificate, Malformed, Precision
from velc.model import Model
from velc.model.graph import Stage, graph_of
from velc.proof import Rejected, interface_of, verify
from velc.proof.entry import initial_box
from velc.proof.system import system_of
from velc.synthesis import learning
from velc.synthesis.attempts import RESERVE, Attempts
from velc.synthesis.clock import Clock, OutOfTime
from velc.synthesis.design import Design
from velc.synthesis.earlier import Earlier, resumed
from velc.synthesis.failure.message import NoProof, explain, explain_estimate
from velc.synthesis.join import joins_of
from velc.synthesis.package import Piece, certificate_of
from velc.synthesis.routes import BLOCKED, Arc, Cost, Way, arcs_of, cheapest_way
from velc.synthesis.split import split_pieces
from velc.wording import counted

log = logging.getLogger(__name__)

MOST_RIVALS = 3  # Proofs tried after the first that succeeds.
MOST_RESHUFFLES = 3  # Ways sketched that only combine known edges anew.
MOST_BLOCKED_WAYS = 12
WIDE_START = 0.6  # The share of a tube due to `init`, above which splitting that is tried first.
WORTH_RESCUING = 2.0  # The most excess.


def synthesise(
    model: Model,
    precision: Precision = "single",
    time_limit: float = math.inf,
    earlier: Earlier | None = None,
    cores: int = 1,
) -> Certificate:
    """A certificate that the checker accepts, or `NoProof` with the nearest miss. It does not depend on `cores`."""
    search, timed_out = _Search(model, precision, Clock.allowing(time_limit), cores), True
    with np.errstate(all="ignore"):
        if earlier:
            search.resume(earlier)
        with contextlib.suppress(OutOfTime):
            search.run()
            timed_out = False
        if search.best is None:
            raise search.failure(time_limit if timed_out else None)
    return search.best


class _Search:
    def __init__(self, model: Model, precision: Precision, clock: Clock, cores: int = 1) -> None:
        self.model, self.clock, self.cores = model, clock, cores
        self.interface, self.graph = interface_of(model, precision), graph_of(model.task)
        self.known: dict[Arc, float] = {}
        self.barren: set[int] = set()  # Stages whose goal seems to hold nowhere.
        self.tried: dict[Way, Attempts] = {}
        self.sketched: dict[Way, Cost] = {}
        self.best: Certificate | None = None
        self.rejection: str | None = None
        self.advice: str | None = None

    def resume(self, earlier: Earlier) -> None:
        """After a small edit, revise the earlier controller. The search's own time begins only when that has failed."""
        began = time.monotonic()
        if start := resumed(earlier, self.model, self.graph):
            log.info("starting from the last controller; --fresh starts afresh")
            clock = self.clock.share(0.5)
            attempts = Attempts(start.system, self.graph, start.way, initial_box(start.system), clock, start.substeps)
            with contextlib.suppress(OutOfTime):
                any(self._offer([piece]) for piece in attempts.resumed_pieces(start.reference, start.gain))
        if self.best and earlier.certificate.controller.steps()[::-1] <= self.best.controller.steps()[::-1]:
            with contextlib.suppress(Rejected):  # An edit to a comment should not change the code.
                verify(self.model, earlier.certificate)
                self.best = earlier.certificate
        self.clock, self.rejection = Clock(self.clock.deadline + time.monotonic() - began), None

    def run(self) -> None:
        if self.best:
            return
        self._try_cheapest_ways()
        if not self.model.reads_all_states:
            return
        hopeful = [attempts for attempts in self.tried.values() if not attempts.starts_badly]
        wide = [attempts for attempts in hopeful if attempts.nearest and _favours_splitting(attempts.nearest)]
        for attempts in hopeful:
            if self.best is None and attempts not in wide:
                self._offer_robust(attempts)
        for attempts in hopeful:
            if self.best is None and (pieces := split_pieces([attempts], self.cores)) and self._offer(pieces):
                # Sharing tables is worth a longer prefix.
                joined = (self._verified(pieces, tail, cut) for tail, cut in joins_of(attempts, pieces))
                self.best = next(filter(None, joined), self.best)
        for attempts in wide:
            if self.best is None:
                self._offer_robust(attempts)
        if self.best is None and len(self.tried) > 1 and (pieces := split_pieces([*self.tried.values()], self.cores)):
            self._offer(pieces)
        if self.best is not None:
            return
        # A way on which no motion was found can use up any amount of time, so those come last.
        for sketched in (True, False):
            further = [each.further_pieces() for each in hopeful if (each.sketched is not None) == sketched]
            for turn in zip(*further, strict=True):
                if any(self._offer([piece]) for pieces in turn for piece in pieces):
                    return
        self._rescue([attempts.nearest for attempts in hopeful if attempts.nearest])

    def failure(self, time_limit: float | None) -> NoProof:
        tried = [*self.tried.values()]
        if self.model.reads_all_states:
            miss = explain(self.graph, tried, self.rejection, time_limit)
            return NoProof(f"{miss}\n  {self.advice}", miss.nearest) if self.advice else miss
        if estimated := explain_estimate(tried, time_limit):
            return estimated
        # No motion was found, whatever is measured. The plant with every state in view shows why.
        states = tuple(evolve(state, is_hidden=False) for state in self.model.states)
        plain = _Search(evolve(self.model, states=states, outputs=()), self.interface.precision, self.clock)
        with contextlib.suppress(OutOfTime):
            for way in list(self.tried)[:1]:
                plain._sketch(way)
        return NoProof(str(plain.failure(time_limit)))

    def _rescue(self, stalled: list[Design]) -> None:
        """Hand the nearest miss to the differentiable verifier, if it is near."""
        design = min(stalled, key=lambda each: each.excess, default=None)
        if design is None or not design.excess < WORTH_RESCUING or design.drifts:
            return
        if not learning.has_extra():
            self.advice = f"gradient descent may close a miss this near, and needs torch: {learning.INSTALL}"
            return
        log.info("descending on the tube's violation")
        from velc.synthesis.learning.rescue import rescued

        if piece := rescued(design, self.clock):
            self._offer([piece])

    def _try_cheapest_ways(self) -> None:
        rivals = blocked = reshuffles = 0
        exploring = self.clock.share(0.4)
        while True:
            unseen = cheapest_way(self.graph, self.known, self.tried)
            way = min(self.sketched, key=self.sketched.__getitem__, default=None)
            is_curious = reshuffles < MOST_RESHUFFLES and not exploring.has_run_out()
            if unseen and (way is None or (is_curious and _clearly_less(unseen[0], self.sketched[way]))):
                blocked += unseen[0][0] >= BLOCKED
                if blocked > MOST_BLOCKED_WAYS or not self._could_win(unseen[0]) or (self.best and not is_curious):
                    return
                learned = len(self.known)
                self._sketch(unseen[1])
                reshuffles += len(self.known) == learned
            elif way is not None and self._could_win(self.sketched.pop(way)) and rivals < MOST_RIVALS:
                rivals += self.best is not None
                self._prove(way)
            else:
                return

    def _sketch(self, way: Way) -> None:
        stages = [self.graph.stages[i] for i in sorted(way[0])]
        system = system_of(self.model, self.interface, stages, endless=way[1] is not None)
        attempts = self.tried[way] = Attempts(system, self.graph, way, initial_box(system), self.clock)
        has_rivals = cheapest_way(self.graph, self.known, self.tried) is not None
        if has_rivals and (barren := set(attempts.stages_without_a_goal()) - self.barren):
            self.barren |= barren
            for source, targets in [(None, self.graph.first), *enumerate(self.graph.follow)]:
                self.known |= {(source, target): BLOCKED for target in barren.intersection(targets)}
            del self.tried[way]
            return
        log.info("looking for a motion through %s", _goals(stages))
        reference = attempts.sketch(hasty=has_rivals)
        if attempts.starts_badly:
            self.known[None, way[0][0]] = BLOCKED
        elif reference is not None:
            self.sketched[way], route = reference.cost(), reference.route
            log.info("found a motion of about %s", _steps(*reference.cost()))
            for edge, stage, travel in zip(arcs_of(route), route.stages, reference.duration, strict=True):
                self.known[edge] = min(self.known.get(edge, BLOCKED), stage.hold + travel)
        elif attempts.stuck is not None:
            self.known[arcs_of(attempts.stuck.reference.route)[np.argmax(attempts.stuck.strain())]] = BLOCKED

    def _prove(self, way: Way) -> None:
        log.info("fitting feedback and a tube to it")
        attempts = self.tried[way]
        if not self.model.reads_all_states:
            self._offer_robust(attempts)
            return
        # Where parameters are what stalls it, the robust solver does better than further easing.
        pieces = attempts.first_pieces(patient=not self.model.parameters)
        if not any(self._offer([piece]) for piece in pieces) and attempts.nearest is not None:
            reference, crowding = attempts.nearest.descent.reference, attempts.nearest.crowding
            worst = np.argmax([crowding[leg.start : leg.stop].max() for leg in reference.legs])
            self.known[arcs_of(reference.route)[worst]] = BLOCKED

    def _offer_robust(self, attempts: Attempts) -> None:
        for piece in attempts.robust_pieces():
            self._offer([piece])

    def _could_win(self, sketch: Cost) -> bool:
        """A sketch keeps a reserve of each command, which a proof may not need."""
        if self.best is None:
            return True
        prefix, cycle = self.best.controller.steps()
        hope = [np.ceil(steps * (1 - RESERVE)) for steps in sketch]
        return (hope[0], hope[1]) < (cycle, prefix)

    def _offer(self, pieces: list[Piece]) -> bool:
        """Whether the checker accepts the pieces. They are kept if they beat the best so far."""
        if (certificate := self._verified(pieces)) is None:
            return False
        if not self.best or certificate.controller.steps()[::-1] < self.best.controller.steps()[::-1]:
            self.best = certificate
        return True

    def _verified(self, pieces: list[Piece], tail: Piece | None = None, cut: int = 0) -> Certificate | None:
        try:
            certificate = certificate_of(pieces, tail, cut)
            verify(self.model, certificate)
        except (Malformed, Rejected) as reason:
            log.debug("rejected: %s", reason)
            self.rejection = str(reason)
            return None
        log.info("proved a controller of %s", _steps(*certificate.controller.steps()[::-1]))
        return certificate


def _favours_splitting(nearest: Design) -> bool:
    """Whether `init` is too wide to linearise or makes most of the tube, or the tube only just failed to close."""
    plant = nearest.descent.plant
    widths = np.diff(np.array(nearest.descent.scales.box[: plant.states], float))[:, 0]
    is_curved = (widths[plant.is_angle[: plant.states]] > math.pi / 2).any()
    return bool(is_curved or nearest.start_shares.sum() > WIDE_START or nearest.excess < 1)


def _steps(cycle: float, prefix: float) -> str:
    return counted(round(prefix), "step") + (f", then a cycle of {cycle:.0f}" if cycle else "")


def _goals(stages: list[Stage]) -> str:
    goals = list(dict.fromkeys(f"`{stage.goal.text}`" for stage in stages))
    return ", ".join(goals) if len(goals) <= 3 else f"{goals[0]}, {goals[1]} and {len(goals) - 2} more"


def _clearly_less(first: Cost, second: Cost) -> bool:
    cycle, other = first[0], second[0]
    return cycle < other - 0.01 or (cycle <= other + 0.01 and first[1] < second[1] - 0.01)
