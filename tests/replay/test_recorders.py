"""ROS bags and PX4 ULogs of the cart."""

import json
import math
import sqlite3
import struct
import sys

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from replay.cart import TASK, Cart, replayed
from support.programs import velc

EPOCH = 17 * 10**17
JOINT = {"position": "rail.position", "speed": "rail.velocity"}
PX4 = {"position": "vehicle_local_position.x", "speed": "vx", "drive": "actuator_motors_1.control[1]"}
TURNING = "period 0.05 angle heading input turn in [-3, 3] sensor heading within 0.001 der heading = turn\n"
TURNING += "init heading = 0 task achieve (heading in [1, 2])"
STORE = get_typestore(Stores.ROS2_HUMBLE)


def message(store, kind, *fields):
    return store.types[kind.replace("/", "/msg/")](*fields)


def header(store, seconds):
    stamp = message(store, "builtin_interfaces/Time", *divmod(round(seconds * 1e9) + 10**9, 10**9))
    return message(store, "std_msgs/Header", *[0] * (store is not STORE), stamp, "")


def cart_messages(cart, store=STORE):
    """(topic, seconds, message). The joints come in either order, and a topic that is not needed has no numbers."""
    for step, (time, position, speed, drive) in enumerate(cart.rows()):
        order = slice(None, None, (-1) ** step)
        joints = ["rail", "arm"][order], np.array([position, 9.0][order]), np.array([speed, 9.0][order]), np.zeros(0)
        late = cart.random.uniform(0, 0.003)
        yield "/joint_states", time + late, message(store, "sensor_msgs/JointState", header(store, time), *joints)
        yield "/cart/drive", time + 0.004, message(store, "std_msgs/Float64", drive)
        yield "/chatter", time + 0.02, message(store, "std_msgs/String", "hello")


def write_bag(path, messages, storage="MCAP", store=STORE):
    if storage == "ROS1":
        writer, serialize = rosbag1.Writer(path := path.with_suffix(".bag")), store.serialize_ros1
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
        serialize = store.serialize_cdr
    with writer:
        connections = {}
        for topic, seconds, each in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, each.__msgtype__, typestore=store)
            writer.write(connections[topic], EPOCH + round(seconds * 1e9), serialize(each, each.__msgtype__))
    return path


def cart_bag(folder, cart, storage):
    store = get_typestore(Stores.ROS1_NOETIC) if storage == "ROS1" else STORE
    return write_bag(folder, cart_messages(cart, store), storage, store)


def write_ulog(path, formats, rows):
    """`formats` maps (topic, instance) to its fields of floats, and a row is (that pair, seconds, values)."""

    def record(kind, payload):
        return struct.pack("<HB", len(payload), ord(kind)) + payload

    parts = [b"ULog\x01\x12\x35\x01", struct.pack("<Q", 12 * 10**6)]
    definitions = {f"{topic}:uint64_t timestamp;{fields};" for (topic, _), fields in formats.items()}
    parts += [record("F", text.encode()) for text in sorted(definitions)]
    parts += [record("A", struct.pack("<BH", key[1], number) + key[0].encode()) for number, key in enumerate(formats)]
    for key, seconds, values in rows:
        microseconds = 12 * 10**6 + round(seconds * 1e6)
        parts.append(record("D", struct.pack(f"<HQ{len(values)}f", list(formats).index(key), microseconds, *values)))
    path.write_bytes(b"".join(parts))
    return path


def cart_ulog(path, cart):
    """The states come at 125 Hz, and the commands each period."""
    state, other, motors = ("vehicle_local_position", 0), ("actuator_motors", 0), ("actuator_motors", 1)
    formats = {state: "float x;float vx", other: "float[2] control", motors: "float[2] control"}
    rows = [(state, row[0], row[1:3]) for row in cart.rows(cart.every(0.008))]
    rows += [(motors, time, [math.nan, drive]) for time, drive in zip(cart.ticks, cart.commands, strict=True)]
    return write_ulog(path, formats, sorted([*rows, (other, 0, [0, 0])], key=lambda row: row[1]))


@pytest.mark.parametrize(
    ("storage", "part"),
    [("MCAP", ""), ("MCAP", "*.mcap"), ("SQLITE3", ""), ("SQLITE3", "*.db3"), ("MCAP", "metadata.yaml"), ("ROS1", "")],
)
def test_a_bag_is_explained_and_hides_no_shove(tmp_path, storage, part):
    calm, shoved = (cart_bag(tmp_path / f"bag{shove}", Cart(shove=shove), storage) for shove in (0, 1))
    calm, shoved = (next(bag.glob(part)) if part else bag for bag in (calm, shoved))
    result = replayed(tmp_path, calm, JOINT)
    assert (result.status, result.steps, result.counted_in) == ("ok", 59, "seconds")
    worst = replayed(tmp_path, shoved, JOINT).unexplained[0]
    assert (worst.state, worst.first_line, worst.last_line) == (
        "speed",
        pytest.approx(1, abs=0.11),
        pytest.approx(2, abs=0.11),
    )


def test_a_bag_without_definitions_is_read_by_the_standard_ones(tmp_path):
    (database,) = cart_bag(tmp_path / "bag", Cart(), "SQLITE3").glob("*.db3")
    connection = sqlite3.connect(database)
    connection.executescript(
        "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;"
        "UPDATE topics SET type = 'ours/msg/Status' WHERE name = '/chatter';"
    )
    connection.close()
    assert replayed(tmp_path, database, JOINT).status == "ok"
    assert "does not define the types of /chatter" in replayed(tmp_path, database, JOINT | {"drive": "u"}).message


def test_stamps_go_before_the_times_of_receipt_and_a_quaternion_gives_its_yaw(tmp_path):
    def messages():
        for step in range(60):
            time, half = 0.05 * step, 2.5 * 0.05 * step / 2
            late, point = 0.03 * (step % 2), message(STORE, "geometry_msgs/Point", 0.0, 0.0, 0.0)
            turned = message(STORE, "geometry_msgs/Quaternion", 0.0, 0.0, math.sin(half), math.cos(half))
            pose = message(STORE, "geometry_msgs/Pose", point, turned)
            turn = message(STORE, "geometry_msgs/Vector3", 0.0, 0.0, 2.5)
            yield "/pose", time + late, message(STORE, "geometry_msgs/PoseStamped", header(STORE, time), pose)
            yield "/cmd", time + late, message(STORE, "geometry_msgs/Vector3Stamped", header(STORE, time), turn)

    bag, columns = write_bag(tmp_path / "bag", messages()), {"heading": "yaw", "turn": "/cmd.vector.z"}
    result = replayed(tmp_path, bag, columns, TURNING)
    assert (result.status, result.steps, result.clock) == ("ok", 59, "header.stamp")
    assert replayed(tmp_path, bag, columns | {"heading": "roll"}, TURNING).unexplained


def test_a_lost_command_is_a_gap(tmp_path):
    messages = [each for each in cart_messages(Cart()) if each[0] != "/cart/drive" or not 1 < each[1] < 1.05]
    result = replayed(tmp_path, write_bag(tmp_path / "bag", messages), JOINT)
    (gap,) = result.unexamined
    assert (result.status, gap.reason, gap.first_line) == ("failed", "`drive` is missing", pytest.approx(1, abs=0.01))


def test_a_ulog_is_explained_and_hides_no_shove(tmp_path):
    result = replayed(tmp_path, cart_ulog(tmp_path / "calm.ulg", Cart()), PX4)
    assert (result.status, result.steps) == ("ok", 59)
    (push,) = replayed(tmp_path, cart_ulog(tmp_path / "shoved.ulg", Cart(shove=1)), PX4).remedies[0]
    assert push.high == pytest.approx(1.05, abs=0.1)


def test_a_ulogs_quaternion_gives_its_yaw(tmp_path):
    attitude, rates = ("vehicle_attitude", 0), ("vehicle_rates_setpoint", 0)
    rows = [(attitude, 0.05 * i, [math.cos(0.05 * i), 0, 0, math.sin(0.05 * i)]) for i in range(80)]
    rows += [(rates, 0.05 * i, [2]) for i in range(80)]
    log = write_ulog(tmp_path / "log.ulg", {attitude: "float[4] q", rates: "float yaw"}, rows)
    columns = {"heading": "q.yaw", "turn": "vehicle_rates_setpoint.yaw"}
    assert replayed(tmp_path, log, columns, TURNING).status == "ok"
    assert replayed(tmp_path, log, columns, TURNING, scales={"turn": -1}).unexplained


def test_a_damaged_ulog_does_not_pass_and_its_warnings_are_not_printed(tmp_path):
    log = cart_ulog(tmp_path / "log.ulg", Cart())
    log.write_bytes(log.read_bytes() + struct.pack("<HBH", 10, ord("D"), 77) + bytes(8))
    (tmp_path / "cart.vel").write_text(TASK)
    arguments = ["replay", "cart.vel", "log.ulg", *(f"--column={name}={title}" for name, title in PX4.items())]
    done = velc(*arguments, cwd=tmp_path)
    assert done.returncode == 1 and "0.000 s to 3.000 s: the file is damaged" in done.stdout
    assert "Warning" not in done.stdout + done.stderr
    assert json.loads(velc(*arguments, "--allow-gaps", "--json", cwd=tmp_path).stdout)["status"] == "ok"


def test_a_field_that_is_absent_or_ambiguous_gets_the_choices(tmp_path):
    bag = cart_bag(tmp_path / "bag", Cart(), "MCAP")
    assert "--column position=/joint_states.rail.position" in replayed(tmp_path, bag).message
    assert "/joint_states.rail.velocity" in replayed(tmp_path, bag, {"position": "rail.position"}).message
    assert "it has /cart/drive.data" in replayed(tmp_path, bag, JOINT | {"drive": "/cart/drive.force"}).message
    assert "own time" in replayed(tmp_path, bag, JOINT | {"time": "t"}).message


@pytest.mark.parametrize("name", ["log.mcap", "log.db3", "log.bag", "log.ulg"])
@pytest.mark.parametrize("content", [b"", b"time,position\n" * 20])
def test_a_file_of_another_format_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert f"cannot read {tmp_path / name} as a" in replayed(tmp_path, tmp_path / name).message


def test_a_bag_that_is_cut_short_or_no_bag_is_refused(tmp_path):
    (file,) = cart_bag(tmp_path / "bag", Cart(), "MCAP").glob("*.mcap")
    file.write_bytes(file.read_bytes()[:5000])
    assert "cut short" in replayed(tmp_path, file.parent, JOINT).message
    assert "metadata.yaml" in replayed(tmp_path, tmp_path).message


@pytest.mark.parametrize(("name", "package"), [("log.mcap", "rosbags"), ("log.ulg", "pyulog")])
def test_without_the_extra_the_message_says_how_to_install_it(tmp_path, monkeypatch, name, package):
    monkeypatch.setitem(sys.modules, package, None)
    (tmp_path / name).touch()
    assert 'in a clone of velc, run: pip install ".[logs]"' in replayed(tmp_path, tmp_path / name).message
