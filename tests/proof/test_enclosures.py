"""The sets of whole plants hold their exact solutions."""

import itertools
import math

import numpy as np
import pytest
from flint import arb, arb_mat
from scipy.integrate import solve_ivp

from support.forge import Leg, claim
from support.precise import Precise, point, precisely
from velc.model.expression import evaluate, in_order
from velc.model.floating import Floating
from velc.proof.arithmetic import RIGOROUS
from velc.proof.ball import Ball
from velc.proof.flow import flow_of

EXPRESSIONS = [
    *("-x^2", "25 - 10 + 10 + x", "1e400 / 1e399 * x", "x * y", "x / y", "x^3 - y^-2", "y^0.5 + y^(-1/3)"),
    *("sin(3 * x) + cos(x * y)", "tan(x / 2) * atan(y)", "exp(x) * log(y)", "tanh(x + y)", "hypot(x, y)", "abs(x)"),
    *("min(x, y)", "max(x, y, 1)", "clip(x, 0, 1)", "clip(x, 1, 1)", "clip(x, y, y)", "min(x, x)", "pi * x / 3"),
    *("(1e-100 * x + 1e-100)^4", "sin(x)^2 + cos(x)^2", "sqrt(x^2)"),
]
ACCURATE = {"method": "DOP853", "rtol": 1e-12, "atol": 1e-13}
BOXES = [((-0.5, 1), (1, 2)), ((1, 1), (1, 1)), ((0.3, 0.3), (0.7, 0.9)), ((-1.001, -1), (3, 3.001))]


def bounds_of(made, tube, name):
    """(steps, substeps + 1, 2) for a state that some predicate compares."""
    return next(tube.quantities[:, :, i] for node, i in made.system.quantities.items() if node.name == name)


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_an_update_and_a_predicate_hold_their_expression(text):
    for xs, ys in BOXES:
        plant = f"state x, y, z  input u in [0, 1]  next x = x  next y = y  next z = {text}\n"
        start = f"init x in [{xs[0]}, {xs[1]}] and y in [{ys[0]}, {ys[1]}] and z = 0\n"
        made = claim(plant + start + f"task achieve (z <= 99 and ({text}) - z + 0 * log(y) <= 99)", Leg(0, 1))
        made.verify()
        tube, comparison = made.tube(), made.system.comparisons[1]
        roots, watched = [made.model.states[2].update, comparison.quantity], made.system.quantities[comparison.quantity]
        bounds = bounds_of(made, tube, "z")[0, 1], tube.quantities[0, 0, watched]
        assert np.diff(bounds).max() < (1e-7 if ys[0] == ys[1] else 20)
        with precisely():
            sides = [[point(str(a)) + (point(str(b)) - point(str(a))) * k / 6 for k in range(7)] for a, b in (xs, ys)]
            for x, y in itertools.product(*sides):
                values = evaluate(in_order(roots), Precise({"x": x, "y": y, "z": arb(0)}))
                for root, (low, high) in zip(roots, bounds, strict=True):
                    assert not values[root] < low
                    assert not values[root] > high


def exponential(matrix, time):
    """exp(A t), and its integral from 0 to t."""
    n = len(matrix)
    both = (arb_mat(np.block([[matrix, np.eye(n)], [np.zeros((n, 2 * n))]]).tolist()) * arb(time)).exp()
    entries = np.array([[float(both[i, j]) for j in range(2 * n)] for i in range(n)])
    return entries[:, :n], entries[:, n:]


def test_each_bound_of_a_linear_flow_holds_the_worst_sources():
    """For each coordinate, the worst source is found on a grid of 32 pieces."""
    random, pieces, closest = np.random.default_rng(0), 32, np.zeros(3)
    for trial in range(36):
        n = 1 + trial % 3
        matrix = random.normal(size=(n, n)) * [0.05, 0.5, 1.5, 3][trial % 4]
        matrix, sources, v = np.abs(matrix) if trial % 5 == 0 else matrix, *random.normal(size=(2, n, 2))
        flow, v = flow_of(Ball.of(matrix[None]), Ball.of(sources[None]), RIGOROUS), v[:, 0]
        with precisely():
            integrals = np.array([exponential(matrix, k / pieces)[1] for k in range(pieces + 1)])
        phi, speed, weights = flow.phi.middle[0], np.abs(v)[None], np.diff(integrals, axis=0)
        rounding = flow.phi.radius[0] @ (np.abs(v) + np.abs(sources).sum(1)) + 1e-14
        t = np.arange(1, pieces)[:, None] / pieces
        missed = np.abs((integrals[-1] - phi) @ v)
        found = [
            missed + np.abs((weights - phi / pieces) @ sources).sum((0, 2)),
            (np.abs(integrals[1:-1] @ v - t * (integrals[-1] @ v)) / (t * (1 - t))).max(0),
            missed + (np.abs((weights - np.eye(n) / pieces) @ sources).sum(2).cumsum(0)[:-1] / t).max(0),
        ]
        bounds = [flow.leftover(speed)[0], flow.bow(speed, np.abs(matrix @ v)[None])[0], flow.stray(speed)[0]]
        assert (found <= bounds + rounding).all()
        closest = np.maximum(closest, np.divide(found, bounds).max(1))
    assert (closest > 0.95).all()


def test_the_tail_of_the_series_holds_the_rest():
    for rate in (-9.0, 2.0, 5.0, 5.9, 13.0, 40.0):
        with np.errstate(all="ignore"):
            flow = flow_of(Ball.of([[[rate]]]), Ball.of(np.zeros((1, 1, 0))), RIGOROUS)
        assert abs(math.expm1(rate) / rate - flow.phi.middle.item()) <= flow.leftover(np.ones((1, 1))).item()
        assert math.exp(abs(rate)) - 1 - abs(rate) <= flow.higher.item()


CLOSED_FORMS = {
    "decay": ("-x + u", "0", 1, lambda x, t: 1 + (x - 1) * np.exp(-t)),
    "growth": ("2 * x", "0", 0, lambda x, t: x * np.exp(2 * t)),
    "stiff": ("-30 * x", "0", 0, lambda x, t: x * np.exp(-30 * t)),
    "spring": ("v", "-9 * x", 0, lambda x, t: x * np.cos(3 * t)),
    "throw": ("v + 0.4", "-u", 1, lambda x, t: x + 0.4 * t - t**2 / 2),
    "blow-up": ("x^2", "0", 0, lambda x, t: x / (1 - x * t)),
    "logistic": ("x * (1 - x)", "0", 0, lambda x, t: 1 / (1 + (1 / x - 1) * np.exp(-t))),
    "tank": ("-sqrt(x) / 2", "0", 0, lambda x, t: (np.sqrt(x) - t / 4) ** 2),
    "sine": ("sin(x)", "0", 0, lambda x, t: 2 * np.arctan(np.tan(x / 2) * np.exp(t))),
    "exponential": ("exp(-x)", "0", 0, lambda x, t: np.log(np.exp(x) + t)),
}


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_a_tube_holds_a_closed_form_at_every_instant(name):
    of_x, of_v, command, solution = CLOSED_FORMS[name]
    text = f"period 0.25  state x, v  input u in [0, 1]  der x = {of_x}  der v = {of_v}\n"
    made = claim(text + "init x in [0.5, 0.52] and v = 0  task achieve (x <= 9)", Leg(0, 4, command), substeps=3)
    made.verify()
    bounds = bounds_of(made, made.tube(), "x")
    times = (np.arange(12).reshape(4, 3, 1, 1) + np.linspace(0, 1, 21)[:, None]) / 12
    values = solution(np.linspace(0.5, 0.52, 5), times)
    assert (bounds[:, :-1, 0] <= values.min((2, 3))).all()
    assert (values.max((2, 3)) <= bounds[:, :-1, 1]).all()
    (low, high), last = bounds[-1, -1], values[-1, -1, -1]
    assert low <= last.min() <= last.max() <= high
    assert high - low < 1.3 * np.ptp(last) + 2e-3


def random_plant(random):
    """Three states, with a command, a disturbance and a parameter, inside and outside functions."""
    shapes = ["{a}", "{a}", "sin(2 * {a})", "cos({a} + w)", "{a} * {b}", "tanh({a})", "abs({a})", "p * {a}", "{a}^2"]
    shapes += ["w", "w * {a}", "u", "u * cos({a})", "exp({a} / 2)", "1 / (3 + {a})", "clip({a}, -0.1, 0.1)"]

    def term():
        a, b = random.choice(list("xyz"), 2)
        return f"{random.uniform(-1.5, 1.5):.2f} * {random.choice(shapes).format(a=a, b=b)}"

    text = "period 0.2  state x, y, z  input u in [-9, 9]  disturbance w in [-0.2, 0.3]  parameter p in [0.9, 1.1]\n"
    text += "".join(f"der {name} = {term()} + {term()} + {term()} + {'w' if name == 'x' else 0}\n" for name in "xyz")
    text += "init x in [0.1, 0.13] and y = -0.2 and z = 0  sensor x within 0.01\n"
    return text + "task achieve (x <= 99 and y <= 99 and z <= 99 and x * y - sin(z) <= 99)"


@pytest.mark.parametrize("seed", range(12))
def test_a_tube_holds_integrations_under_disturbances_that_switch_inside_a_period(seed):
    random = np.random.default_rng(seed)
    substeps, gain, steps = 1 + seed % 3, np.float32(random.normal(size=3)).astype(float), 3
    made = claim(random_plant(random), Leg(0, steps, 0.5, gain), precision="double", substeps=substeps, columns=4)
    made.verify()
    tube, system = made.tube(), made.system
    updates, quantities = [state.update for state in system.states], list(system.quantities)

    def values(roots, state, w):
        found = evaluate(system.nodes, Floating({**dict(zip("xyz", state, strict=True)), "u": u, "w": w, "p": p}))
        return np.array(np.broadcast_arrays(*(found[root] for root in roots)))

    for run in range(8):
        state, p = np.array([random.choice([0.1, 0.13]), -0.2, 0]), random.choice([0.9, 1.1])
        pushes = itertools.cycle([[-0.2], [0.3], [-0.2, 0.3], [0.3, -0.2]][run % 4])
        for step in range(steps):
            u = 0.5 + gain @ (state + np.array([random.choice([-0.01, 0.01]), 0, 0]))
            assert tube.commands[step, 0, 0] <= u <= tube.commands[step, 0, 1]
            for part in range(substeps):
                low, high = tube.quantities[step, part].T[..., None] + [[[-1e-10]], [[1e-10]]]
                for share in np.diff([0, random.uniform(0.2, 0.8), 1]):
                    w, span = next(pushes), (0, 0.2 / substeps * share)
                    path = solve_ivp(
                        lambda _, x, w=w: values(updates, x, w), span, state, t_eval=np.linspace(*span, 4), **ACCURATE
                    ).y
                    found, state = values(quantities, path, w), path[:, -1]
                    assert ((low <= found) & (found <= high)).all()
            assert (np.abs(state) <= tube.extent[step + 1, 1:4] + 1e-10).all()


@pytest.mark.parametrize("tight", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_a_closed_loop_holds_the_worst_case_of_a_linear_plant_for_all_time(seed, tight):
    """The worst value of x at step t is a sum over the earlier steps, which 400 steps take to its limit."""
    random, lap = np.random.default_rng(seed), 1 + seed % 3
    turn = random.uniform(0.1, 2)
    a, b = np.round(0.8 * np.array([math.cos(turn), math.sin(turn)]), 2)
    text = "state x, y  input u in [-9, 9]  disturbance w in [-0.1, 0.1]  parameter p in [-0.2, 0.2]\n"
    text += f"next x = {a} * x + {b} * y + p  next y = -{b} * x + {a} * y + u + w\n"
    commands = np.round(4 * random.normal(size=(lap, 1))) / 8
    text += "init x in [0, 0.01] and y = 0  task repeat (achieve (x <= 99))"
    made = claim(text, Leg(0, lap, commands, then=0), laps=-(-12 // lap), columns=10, tight=tight)
    made.verify()
    low, high = bounds_of(made, made.tube(), "x")[:, 0].T
    matrix, centre, power, drift, pushed = np.array([[a, b], [-b, a]]), np.array([0.005, 0]), np.eye(2), 0, 0
    worst = []
    for step in range(400):
        reach = 0.005 * abs(power[0, 0]) + 0.2 * abs(drift) + 0.1 * pushed
        worst.append(abs(centre[0]) + reach)
        assert low[step % lap] <= centre[0] - reach <= centre[0] + reach <= high[step % lap]
        drift, pushed = drift + power[0, 0], pushed + abs(power[0, 1])
        centre, power = matrix @ centre + [0, commands[step % lap, 0]], matrix @ power
    assert max(-low.min(), high.max()) < 1.5 * max(worst)
