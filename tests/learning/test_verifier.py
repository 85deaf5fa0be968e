"""The sweep on torch gives the numbers that it gives on numpy, and their true gradient."""

import numpy as np
import pytest
import torch
from attrs import evolve

from closed_loop.loops import document_of
from support.programs import ROOT
from velc.language import read_task
from velc.model.graph import graph_of
from velc.proof.entry import initial_box
from velc.proof.steps import steps_of
from velc.proof.sweep import sweep
from velc.proof.tube import tube_of
from velc.synthesis.clock import Clock
from velc.synthesis.closing import stored_envelope
from velc.synthesis.earlier import Earlier, resumed
from velc.synthesis.feedback.approximate import APPROXIMATE
from velc.synthesis.feedback.envelope import narrowest
from velc.synthesis.learning.draft import Draft
from velc.synthesis.learning.refining import Refinement, Target
from velc.synthesis.learning.settings import Methods
from velc.synthesis.learning.traced import plain, tensor_of, traced
from velc.synthesis.learning.verifier import Verifier
from velc.synthesis.nominal.scales import plant_for, scales_of

TASKS = ["examples/paper/flat_patrol", "tests/kinds/functions", "tests/kinds/slewed_and_late", "tests/kinds/turning"]


@pytest.fixture
def proved(built):
    """A built controller as a draft, with hints that hold its tube."""

    def read(name):
        task = ROOT / f"{name}.vel"
        model, certificate = read_task(task).model, document_of(built(task)).certificate
        found = resumed(Earlier(model, certificate), model, graph_of(model.task))
        system, reference, gain = found.system, found.reference, found.gain
        plant = plant_for(system, initial_box(system))[0]
        draft = Draft(plant, scales_of(plant, reference.route, initial_box(system)), reference, gain)
        widths = narrowest(plant, len(reference), found.substeps)
        with np.errstate(all="ignore"):
            return draft, stored_envelope(plant, draft.scales.box, reference, gain, widths, Clock.allowing(60))

    return read


@pytest.mark.parametrize("name", TASKS)
def test_torch_and_numpy_sweep_the_same_tube(proved, name):
    draft, envelope = proved(name)
    edge, system = envelope.edge, draft.plant.system
    on_torch = evolve(edge, **{key: traced(tensor_of(getattr(edge, key))) for key in ("command", "gain", "ranges")})
    start = np.diag(envelope.tube.extent[0])
    with np.errstate(all="ignore"):
        both = [steps_of(system, each, APPROXIMATE) for each in (edge, on_torch)]
        first, second = (tube_of(system, steps, sweep(steps, start, None, 20)) for steps in both)
    for part in ("extent", "commands", "changes", "quantities"):
        np.testing.assert_allclose(plain(getattr(second, part)), getattr(first, part), rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("name", TASKS)
def test_a_certified_controller_violates_nothing_and_the_gradient_is_the_slope(proved, name):
    draft, envelope = proved(name)
    random, verifier = np.random.default_rng(0), Verifier(draft)

    def violations(*tables):
        with np.errstate(all="ignore"):
            return verifier(draft, *tables, envelope.assumed.monitor).violations

    tables = [draft.reference.commands, draft.gain, envelope.assumed.operands]
    assert violations(*map(tensor_of, tables)).max() < 1e-3
    tables = [tensor_of(table + 1e-3 * random.random(table.shape)).requires_grad_() for table in tables]
    found = violations(*tables)
    weights = tensor_of(random.random(len(found)))
    (weights @ found).backward()
    for moved, table in enumerate(tables):
        if table.grad is None or not table.numel():  # Some tasks need no hints.
            continue
        step = 1e-7 * tensor_of(random.standard_normal(table.shape))
        with torch.no_grad():
            ends = [
                violations(*(t + sign * step if i == moved else t for i, t in enumerate(tables))) for sign in (1, -1)
            ]
        assert float((table.grad * step).sum()) == pytest.approx(float(weights @ (ends[0] - ends[1])) / 2, rel=0.02)


def test_the_gradient_of_the_last_goal_reaches_the_first_stage(proved):
    draft, envelope = proved("examples/paper/flat_patrol")
    draft, verifier = evolve(draft, gain=0.2 * draft.gain), Verifier(draft)
    commands, others = tensor_of(draft.reference.commands).requires_grad_(), (draft.gain, envelope.assumed.operands)
    found = verifier(draft, commands, *map(tensor_of, others), envelope.assumed.monitor).violations
    goal = max(i for i, demand in enumerate(verifier.demands) if demand.clause is draft.reference.legs[-1].stage.goal)
    found[sum(demand.steps.stop - demand.steps.start for demand in verifier.demands[:goal])].backward()
    assert commands.grad[0].abs().sum() > 1e-3


@pytest.mark.parametrize("methods", [Methods(), Methods(multipliers=False), Methods(barrier=True)])
def test_refinement_repairs_a_spoilt_controller(proved, methods):
    draft, _ = proved("tests/twins/hand_over")
    spoilt = evolve(
        draft, reference=evolve(draft.reference, commands=1.3 * draft.reference.commands), gain=0 * draft.gain
    )
    states = spoilt.reference.states[None, :-1]
    refinement = Refinement(spoilt, Target(states, spoilt.commands_at(states)), methods, Clock.allowing(120))
    with np.errstate(all="ignore"):
        assert refinement.nearest_proof(rounds=1) is None
        assert refinement.nearest_proof(rounds=400) is not None


def test_numpy_cannot_drop_a_gradient_in_silence():
    array = traced(torch.ones(2, requires_grad=True))
    for lose in (np.asarray, np.cumsum, np.sinh, lambda each: np.zeros(2).__setitem__(slice(None), each)):
        with pytest.raises(TypeError):
            lose(array)
