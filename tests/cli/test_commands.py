import json
import os
from importlib.metadata import version

import pytest

from cli.processes import patched
from support.programs import velc
from support.tasks import TOO_FAR, WALK, contents, edit, write_task


def answer(*arguments, **options):
    """The exit status and the JSON object, which must be all that stdout holds."""
    done = velc(*arguments, "--json", **options)
    assert "Traceback" not in done.stderr
    return done.returncode, json.loads(done.stdout)


def test_build_then_check_then_emit(walk_task, walk_bundle, tmp_path):
    code, built = answer("build", walk_task, cwd=tmp_path)
    assert (code, built["status"], built["bundle"], built["cycle_steps"]) == (0, "certified", "build/walk", 0)
    assert contents(tmp_path / "build/walk") == contents(walk_bundle)
    assert answer("check", "build/walk", "--against", walk_task, cwd=tmp_path) == (0, built)

    edit(tmp_path / "build/walk/walk.c", b"sum +=", b"sum -=")
    code, rejected = answer("check", "build/walk", cwd=tmp_path)
    assert (code, rejected["status"]) == (1, "failed")
    code, emitted = answer("emit", "build/walk", cwd=tmp_path)
    (kept,) = tmp_path.glob("build/walk.old-*.zip")
    assert (code, emitted) == (0, built | {"kept": f"build/{kept.name}"})


def test_build_takes_its_options_and_names_the_next_command(walk_task, tmp_path):
    done = velc("build", walk_task, "-o", "my out", "--precision", "double", "--time-limit", "20", cwd=tmp_path)
    assert done.returncode == 0
    assert "velc check 'my out'" in done.stdout
    assert "typedef double walk_real;" in (tmp_path / "my out/walk.h").read_text()


def test_check_prints_what_is_proved_and_assumed(walk_bundle):
    done = velc("check", walk_bundle)
    proved, assumed = done.stdout.split("\nproved:\n")[1].split("\nassumed:\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert "goal" in proved
    assert "`w`" in assumed


def test_a_terminal_that_cannot_show_a_name_still_gets_the_verdict(walk_bundle):
    done = velc(
        "check", walk_bundle.rename(walk_bundle.with_name("θ")), env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert (done.returncode, done.stdout.split()[0]) == (0, "certified")


def test_no_proof_is_exit_1(tmp_path):
    code, outcome = answer("build", write_task(tmp_path, TOO_FAR), "--time-limit", "3", cwd=tmp_path)
    assert (code, outcome["status"]) == (1, "failed")
    assert "goal" in outcome["message"]


def test_a_wrong_task_is_exit_2_with_its_place(tmp_path, walk_bundle):
    task = write_task(tmp_path, WALK.replace("achieve goal", "achieve gaol"))
    for command in (["build", task], ["check", walk_bundle, "--against", task]):
        code, outcome = answer(*command, cwd=tmp_path)
        assert (code, outcome["status"], outcome["place"]["line"]) == (2, "invalid", 4)
    done = velc("build", task, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (2, "", outcome["message"] + "\n")


def test_a_broken_source_inside_a_bundle_is_exit_1(walk_bundle):
    (walk_bundle / "source/walk.vel").write_text("???")
    assert answer("check", walk_bundle)[0] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["launch"],
        ["build"],
        ["build", "missing.vel"],
        ["build", "a.vel", "--precision", "half"],
        ["build", "a.vel", "--time-limit", "soon"],
        ["check", "a", "--quickly"],
    ],
)
def test_wrong_usage_is_exit_2(tmp_path, arguments):
    code, outcome = answer(*arguments, cwd=tmp_path)
    assert (code, outcome["status"]) == (2, "invalid")
    done = velc(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error" if arguments else "Usage")


def test_version_and_help():
    assert velc("--version").stdout == f"velc {version('velc')}\n"
    assert "--against" in velc("check", "--help").stdout
    assert answer("check", "--help") == (0, {"status": "ok"})


@pytest.mark.parametrize(("error", "code"), [("KeyboardInterrupt", 130), ("ZeroDivisionError", 1)])
def test_noise_and_exceptions_in_synthesis_leave_stdout_one_object(walk_task, tmp_path, error, code):
    script = f"""
import ctypes, velc.synthesis
def synthesise(*_):
    print("from Python")
    ctypes.CDLL(None).puts(b"from C")
    raise {error}
velc.synthesis.synthesise = synthesise
"""
    done = patched(script, "build", walk_task, "--json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (code, "failed")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("command", ["check", "emit"])
def test_checking_loads_no_optimiser_and_no_report(walk_bundle, command):
    done = patched("import atexit, sys; atexit.register(lambda: print(*sys.modules))", command, walk_bundle)
    loaded = set(done.stdout.split())
    assert "velc.proof" in loaded
    assert not loaded & {"velc.synthesis", "velc.report", "rich", "casadi", "scipy", "onnx", "torch"}


@pytest.mark.parametrize(("setting", "threads"), [({}, "1"), ({"OMP_NUM_THREADS": "2"}, "2")])
def test_blas_gets_one_thread_before_numpy_loads_unless_the_user_chose(setting, threads):
    script = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "numpy":
        print(os.environ.get("OMP_NUM_THREADS"))
sys.addaudithook(watch)
"""
    environment = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"} | setting
    assert patched(script, "check", "nothing", env=environment).stdout.split()[0] == threads
