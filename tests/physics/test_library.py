"""The library's plants against simulators and closed forms, and its shapes against plain geometry."""

import gymnasium
import mujoco
import numpy as np
import pytest
from examples.mujoco.drive import BALANCE, SWING_UP
from scipy.spatial.transform import Rotation

from language.texts import holds
from velc.language import read_task
from velc.simulate import Plant

SEEDS = pytest.mark.parametrize("seed", range(5))


@pytest.fixture
def read(tmp_path):
    def model_of(text):
        (tmp_path / "task.vel").write_text(f"{text}\ntask achieve true\n", encoding="utf-8")
        return read_task(tmp_path / "task.vel").model

    return model_of


def advance(model, state, command, disturbances=None, parameters=None):
    """One period, by default with no disturbance and each parameter in the middle of its range."""
    plant = Plant(model)
    middle = [(float(unknown.range.low) + float(unknown.range.high)) / 2 for unknown in model.parameters]
    pushes = np.tile(disturbances or np.zeros(len(model.disturbances)), (plant.pieces, 1))
    return plant.advance(np.array(state), pushes, np.array(command), np.array(parameters or middle))[-1]


def in_mujoco(xml, position, velocity, command, seconds):
    world = mujoco.MjModel.from_xml_string(xml)
    data = mujoco.MjData(world)
    data.qpos, data.qvel, data.ctrl = position, velocity, command
    mujoco.mj_step(world, data, round(seconds / world.opt.timestep))
    return data.qpos, data.qvel


def flying_body(joints, mass, inertia, thrusters, gravity):
    motors = "".join(f'<motor site="centre" gear="{gear}"/>' for gear in thrusters)
    return f"""<mujoco><option timestep="0.0001" integrator="RK4" gravity="0 0 {gravity}"/>
        <worldbody><body>{joints}<inertial pos="0 0 0" mass="{mass}" diaginertia="{inertia}"/><site name="centre"/>
        </body></worldbody><actuator>{motors}</actuator></mujoco>"""


@SEEDS
@pytest.mark.parametrize(
    ("task", "parameters", "tolerance"),
    [(SWING_UP, None, 1e-7), (BALANCE, [0.105], 1e-5)],  # MuJoCo's pole is not quite thin
    ids=["pendulum", "cart_pole"],
)
def test_hinged_plants_move_as_in_mujoco(task, parameters, tolerance, seed):
    model, random = read_task(task).model, np.random.default_rng(seed)
    state, command = random.uniform(-1, 1, len(model.states)), random.uniform(-2, 2, 1)
    ends = in_mujoco(task.with_suffix(".xml").read_text(), state[::2], state[1::2], command, float(model.period))
    assert advance(model, state, command, None, parameters) == pytest.approx(np.ravel(ends, "F"), abs=tolerance)


@SEEDS
def test_the_planar_quadrotor_moves_as_in_mujoco(read, seed):
    model = read("use std.planar_quadrotor with drag = 0 init x, z, tilt, vx, vz, spin = 0")
    joints = '<joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1"/><joint axis="0 -1 0"/>'
    xml = flying_body(joints, 0.027, "1.4e-5 1.4e-5 1.4e-5", ["0 0 1 0 -0.0325 0", "0 0 1 0 0.0325 0"], -9.81)
    random = np.random.default_rng(seed)
    state, command = random.uniform(-1, 1, 6), random.uniform(0, 0.25, 2)
    ends = in_mujoco(xml, state[:3], state[3:], command, 0.02)
    assert advance(model, state, command) == pytest.approx(np.ravel(ends), abs=1e-7)


@SEEDS
def test_the_quadrotor_moves_as_in_mujoco(read, seed):
    """MuJoCo's world axes are taken as north, east and down."""
    model = read("use std.quadrotor with jy = 0.07 init north, east, height, u, v, w, roll, pitch, yaw, p, q, r = 0")
    thrusters = ["0 0 -1 0 0 0", "0 0 0 1 0 0", "0 0 0 0 1 0", "0 0 0 0 0 1"]
    xml = flying_body("<freejoint/>", 1.4, "0.054 0.07 0.104", thrusters, 9.81)
    random = np.random.default_rng(seed)
    place, velocity, angles, rates = state = random.uniform(-1, 1, (4, 3))
    command, flip = random.uniform([5, -1, -1, -0.3], [25, 1, 1, 0.3]), np.array([1, 1, -1])
    attitude = Rotation.from_euler("xyz", angles)
    pose, twist = in_mujoco(
        xml, [*place * flip, *np.roll(attitude.as_quat(), 1)], [*attitude.apply(velocity), *rates], command, 0.05
    )
    attitude = Rotation.from_quat(np.roll(pose[3:], -1))
    expected = [pose[:3] * flip, attitude.inv().apply(twist[:3]), attitude.as_euler("xyz"), twist[3:]]
    assert advance(model, state.ravel(), command) == pytest.approx(np.ravel(expected), abs=1e-6)


@pytest.mark.parametrize(("state", "push"), [((-0.5, 0), 1), ((0.3, -0.02), -0.4), ((-0.9, 0.069), 1)])
def test_the_mountain_car_moves_as_in_gymnasium(read, state, push):
    world = gymnasium.make("MountainCarContinuous-v0").unwrapped
    world.state = np.array(state)
    observation, *_ = world.step(np.array([push]))
    assert advance(read("use std.mountain_car init p, v = 0"), state, [push]) == pytest.approx(observation, abs=1e-7)


@pytest.mark.parametrize(
    ("text", "more_states", "command"),
    [
        ("use std.unicycle with dt = pi, top_speed = 2", [], [1.5, 0.5]),
        ("use std.differential_drive with dt = pi, top_rate = 20", [], [13.75, 16.25]),
        ("use std.bicycle with dt = pi, wheelbase = 1.5 init speed = 0", [1.5], [0, np.arctan(0.5)]),
    ],
    ids=["unicycle", "differential_drive", "bicycle"],
)
def test_wheeled_plants_drive_a_quarter_circle_to_the_left(read, text, more_states, command):
    end = advance(read(f"{text} init x, y, heading = 0"), [0, 0, 0, *more_states], command)
    assert end == pytest.approx([3, 3, np.pi / 2, *more_states])


def test_the_point_mass_nears_its_terminal_speed(read):
    model = read("use std.point_mass with dt = 4, nominal_mass = 2, drag = 0.5 init x, y, vx, vy = 0")
    terminal = np.array([1 + 0.02, -0.5 - 0.01]) / 0.5
    end = advance(model, [0, 0, 0, 0], [1, -0.5], [0.02, -0.01])
    assert end == pytest.approx([*terminal * 4 / np.e, *terminal * (1 - 1 / np.e)])


def test_the_tora_swings_about_the_pull_of_a_held_weight(read):
    end = advance(read("use std.tora with dt = pi init x1, x2, x3, x4 = 0"), [1, 0, np.pi / 6, 0], [0])
    assert end == pytest.approx([2 * 0.05 - 1, 0, np.pi / 6, 0], abs=1e-7)


def near_segment(points, a, b, radius):
    along = np.clip((points - a) @ np.subtract(b, a) / np.sum(np.subtract(b, a) ** 2), 0, 1)
    return np.linalg.norm(points - a - np.outer(along, np.subtract(b, a)), axis=1) <= radius


@pytest.mark.parametrize(
    ("shape", "inside"),
    [
        ("box(x, y, -1, 2, 0.5, 1.5)", lambda points: (np.abs(points - [0.5, 1]) <= [1.5, 0.5]).all(axis=1)),
        ("disc(x, y, 1, -0.5, 1.5)", lambda points: np.linalg.norm(points - [1, -0.5], axis=1) <= 1.5),
        ("disc(y, 2 * x, 1, 0, 1.5)", lambda points: np.hypot(points[:, 1] - 1, 2 * points[:, 0]) <= 1.5),
        ("half_plane(x, y, 1, 0.5, -1, 2)", lambda points: points[:, 1] <= points[:, 0] / 2),
        ("capsule(x, y, -1, 1, 2, -0.5, 0.7)", lambda points: near_segment(points, (-1, 1), (2, -0.5), 0.7)),
        ("capsule(x, y, 0, 2, 0, -1, 0.5)", lambda points: near_segment(points, (0, 2), (0, -1), 0.5)),
    ],
)
def test_shapes_hold_the_right_points(read, shape, inside):
    model = read(f"use std.shapes use std.unicycle init x, y, heading = 0 always {shape}")
    points = np.random.default_rng(0).uniform(-3, 3, (2000, 2))
    assert np.array_equal(holds(model.always[0].predicate, x=points[:, 0], y=points[:, 1]), inside(points))
