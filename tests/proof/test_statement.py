"""What a proof says is proved and assumed, and which states it leaves out."""

import pytest

from support.forge import END, Leg, claim
from support.forgeries import WALK


def test_every_statement_of_the_task_file_is_listed_with_all_its_digits():
    text = """
    period 0.1  delay 1
    state x in [-2, 2]  angle a  state trip
    input u in [-1, 1]  idle u = 0.125  slew u within 0.9
    disturbance w in [-0.001, 0.00123456789012]  parameter p in [0.99, 1.01]  sensor x within 0.001234567
    der x = p * u + w - x  der a = 0  der trip = x
    init x = 0 and a in [0, 1] and trip = 0
    always u <= 0.9
    task (achieve (x <= 1) within 1 s; repeat (stay (cos(a) > 0) for 2 steps)) ensure (x >= -1)
    """
    proof = claim(text, Leg(0, 3), Leg(1, 2, then=1), laps=20).verify()
    assert (proof.prefix_steps, proof.cycle_steps) == (3, 2)
    assert proof.proved == (
        "every run does `achieve (x <= 1) within 1 s`; then for ever: `stay (cos(a) > 0) for 2 steps`",
        "`ensure (x >= -1)` holds at every instant of its part",
        "`state x in [-2, 2]` holds at every instant",
        "`always u <= 0.9` holds at every instant",
        "`u` stays in [-1, 1], and while RUNNING changes by at most 0.9 a step",
        "the status is never OUTSIDE or INVALID",
        "with any status but RUNNING comes the idle command, of whose effect nothing is proved: `u` = 0.125",
    )
    assert proof.assumed == (
        "the plant follows its `der` statements exactly",
        "the controller runs exactly every 0.1 s, and each command acts 1 step later, for one whole step",
        "until the first command arrives, the idle command acts: `u` = 0.125",
        "runs start with `x` in [0, 0], `a` in [0, 1], `trip` in [0, 0]",
        "`w` stays in [-0.001, 0.00123456789012]",
        "`p` is constant, in [0.99, 1.01]",
        "`x` is measured within 0.001234567",
        "the only error in measuring `a`, `trip` is the rounding to a float",
        "`a` is passed within [-4 pi, 4 pi]",
        "`trip`, which may grow for ever, is passed as a finite number",
        "the controller computes in IEEE 754 single precision, rounding to nearest",
    )


def test_pieces_that_do_different_things_are_listed_as_alternatives():
    text = WALK + "init x in [-1, 1]  task achieve (x >= 0.5) or achieve (x <= -0.5)"
    proof = claim(text, Leg(0, 1, 1, then=END), Leg(1, 2, -1), guards=[(0.5, 0.6, 0), (-0.5, 0.6, 1)]).verify()
    assert (proof.prefix_steps, proof.cycle_steps) == (2, 0)
    assert [line for line in proof.proved if "achieve" in line] == [
        "every run does `achieve (x >= 0.5)`; then the status is DONE; "
        "or, by its first measurement, it does `achieve (x <= -0.5)`; then the status is DONE"
    ]
    assert "at DONE the last command still counts as acting, and nothing is proved after that" in proof.assumed


def test_an_unrolled_loop_does_not_lengthen_the_statement():
    legs = [Leg(0, 1, gain=-1)] * 49 + [Leg(0, 1, gain=-1, then=0)]
    proof = claim(WALK + "init x = 0  task repeat (achieve (x <= 1))", *legs).verify()
    assert (proof.cycle_steps, proof.proved[0]) == (50, "every run does for ever: `achieve (x <= 1)`")


@pytest.mark.parametrize(
    ("stages", "loop", "said"),
    [
        ("ABCABCABCA", 7, "for ever: A, then B, then C"),
        ("ABCA", 1, "for ever: A, then B, then C"),
        ("AABCABCA", 5, "A; then for ever: A, then B, then C"),
        ("ABCB", 1, "A; then for ever: B, then C, then B"),
        ("ABABAB", 2, "for ever: A, then B"),
        ("ABCC", 3, "A, then B; then for ever: C"),
    ],
)
def test_a_lasso_is_told_as_the_sequence_that_it_runs(stages, loop, said):
    text = "init x = 0  region A = x <= 1  region B = x <= 2  region C = x <= 3\n"
    text += "task repeat (achieve A or achieve B or achieve C)"
    legs = [
        Leg("ABC".index(name), 1, gain=-1, then=i + 1 if i + 1 < len(stages) else loop) for i, name in enumerate(stages)
    ]
    proof = claim(WALK + text, *legs).verify()
    assert proof.proved[0].replace("achieve ", "").replace("`", "") == f"every run does {said}"
    assert (proof.prefix_steps, proof.cycle_steps) == (loop, len(stages) - loop)


def test_each_fork_is_told_with_all_its_branches():
    text = "init x = 0  task achieve (x <= 1); repeat (achieve (x <= 2) or achieve (x <= 3))"
    dwell = Leg(1, 3, gain=-1, then=[(0, 1, 1), (None, None, 2)])
    proof = claim(WALK + text, Leg(0, 2), dwell, Leg(2, 4, gain=-1, then=2, stored="box")).verify()
    assert proof.proved[:2] == (
        "every run does `achieve (x <= 1)`, then `achieve (x <= 2)`; then choice 1 follows",
        "at choice 1, it does `achieve (x <= 2)`; then choice 1 follows; "
        "or, by its measurement there, it does for ever: `achieve (x <= 3)`",
    )
    assert (proof.prefix_steps, proof.cycle_steps) == (2, 7)


def test_a_guard_before_the_end_is_told():
    proof = claim(WALK + "init x = 0  task achieve true", Leg(0, 2, then=[(0, 1, END)])).verify()
    assert proof.proved[1] == "at choice 1, it does no more, and the status is DONE"
    assert (proof.prefix_steps, proof.cycle_steps) == (2, 0)


def test_only_what_is_read_is_said_to_be_measured_and_cells_do_not_narrow_a_range():
    text = WALK + "angle a  hidden a  next a = a  parameter b in [-1, 1]  output y = sin(a) + b within 0.25\n"
    made = claim(text + "init x, a = 0  task achieve true", Leg(0, 1), cells=[[(-1, 0)], [(0, 1)]])
    assert made.verify().assumed[4:-1] == (
        "`b` is constant, in [-1, 1]",
        "`y` is measured within 0.25",
        "the only error in measuring `x` is the rounding to a float",
    )


@pytest.mark.parametrize(
    ("of_x", "of_v", "task", "tracked"),
    [
        ("x + v", "v + u", "stay (v <= 1)", ["v"]),
        ("x + v", "v + u", "stay (x <= 1)", ["x", "v"]),
        ("x + v", "v + u", "stay true", ["v"]),
        ("x + v", "v + u", "achieve (v <= 1)", ["x", "v"]),
        ("x + v", "v + x", "stay true", ["x", "v"]),
        ("x + sin(x)", "v + u", "stay (v <= 1)", ["x", "v"]),
        ("1.001 * x", "v + u", "stay (v <= 1)", ["x", "v"]),
    ],
)
def test_only_odometers_are_left_out(of_x, of_v, task, tracked):
    text = f"state x, v  input u in [-1, 1]  next x = {of_x}  next v = {of_v}  init x, v = 0  task {task}"
    assert [state.name for state in claim(text, Leg(0, 1)).system.states] == tracked
