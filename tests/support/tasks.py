"""Small tasks for tests of bundles and commands."""

PLANT = """\
state x in [-2, 2]
input u in [-0.5, 0.5]
disturbance w in [-0.01, 0.01]
next x = x + u + w
"""
WALK = """\
use "parts/plant.vel"
region goal = x in [0.8, 1.2]
init x in [-0.05, 0.05]
task achieve goal within 6 steps
"""
TOO_FAR = WALK.replace("within 6 steps", "within 1 step")
# A step covers at most 1, and each place is 0.5 wide, so the quickest plan is at a whole number at every step.
LINE = """
state x in [-20, 20]
input u in [-1, 1]
next x = x + u
region at(a) = x in [a - 0.25, a + 0.25]
init x = 0
task """


def write_task(folder, text=WALK, name="walk.vel"):
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    (folder / "parts/plant.vel").write_text(PLANT)
    (folder / name).write_text(text)
    return folder / name


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(path, old, new):
    data = path.read_bytes()
    assert old in data
    path.write_bytes(data.replace(old, new, 1))
