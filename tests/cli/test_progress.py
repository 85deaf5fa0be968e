import contextlib
import os
import pty
import subprocess
import sys

from support.programs import velc
from support.tasks import TOO_FAR, WALK, write_task


def test_a_pipe_gets_plain_lines_on_stderr_without_loading_rich(walk_task, tmp_path):
    done = velc("build", walk_task, cwd=tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imports = [line.split("|")[-1].strip() for line in done.stderr.splitlines() if line.startswith("import time")]
    assert "velc.report" in imports and "rich" not in imports
    assert "`achieve goal within 6 steps`" in done.stderr and "\x1b" not in done.stderr + done.stdout
    assert done.stdout.startswith("certified build/walk") and "build/walk/report.html" in done.stdout


def test_a_terminal_gets_a_live_line_that_keeps_brackets(tmp_path):
    task = write_task(
        tmp_path, "const red = 0.8 const b = 1.2\n" + WALK.replace("achieve goal", "achieve (x in [red, b])")
    )
    script = """
import logging, velc.synthesis
from velc.cli import main
def synthesise(model, *_):
    logging.getLogger("velc.synthesis.search").info(model.task.goal.text)
    raise KeyboardInterrupt
velc.synthesis.synthesise = synthesise
main()
"""
    screen, terminal = pty.openpty()
    environment = {"TERM": "xterm", "LANG": "C.UTF-8", "COLUMNS": "100"}
    command = [sys.executable, "-c", script, "build", task, "--json"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError), os.fdopen(screen, "rb", 0) as reader:  # Linux ends a terminal with an error
            while chunk := reader.read(4096):
                shown += chunk
        assert process.stdout.read() == b'{"status": "failed", "message": "error: interrupted"}\n'
    assert b"achieve (x in [red, b])" in shown
    assert shown.index(b"\x1b[?25l") < shown.index(b"\x1b[?25h")  # the cursor is hidden, and shown again


def test_a_failed_build_points_to_its_nearest_miss(tmp_path):
    done = velc("build", write_task(tmp_path, TOO_FAR), "--time-limit", "10", cwd=tmp_path)
    assert done.stderr.endswith("the nearest miss is drawn in build/walk.miss.html\n")
    assert [path.name for path in (tmp_path / "build").iterdir()] == ["walk.miss.html"]
