"""The process round a command: its threads, its streams and its exit status."""

import contextlib
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

import click
from attrs import asdict

from velc.cli.commands import velc
from velc.cli.printing import Outcome, show
from velc.cli.signals import Signals

_EXIT_STATUS = {"certified": 0, "ok": 0, "failed": 1, "invalid": 2}
_INTERRUPTED = {"status": "failed", "message": "error: interrupted"}


def run(signals: Signals) -> NoReturn:
    # The matrices are small. OpenBLAS and MKL read this as numpy loads, and let their own settings overrule it.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Imports make many objects and little garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:]
    if "--json" in arguments and sys.stdout:
        stdout = os.dup(1)
        os.dup2(2, 1)  # whatever else is printed, even by a native library, goes to stderr
        outcome = _outcome(arguments, signals)
        printed = _print(lambda: _write_json(outcome, stdout))
    else:
        outcome = _outcome(arguments, signals)
        printed = _print(lambda: show(outcome, next((word for word in arguments if word in velc.commands), "")))
    gc.freeze()  # spares the interpreter's last collection, a tenth of a small build
    if outcome is _INTERRUPTED:
        sys.exit(128 + (signals.received or signal.SIGINT))
    sys.exit(_EXIT_STATUS[outcome["status"]] or int(not printed))


def _write_json(outcome: Outcome, descriptor: int) -> None:
    with os.fdopen(descriptor, "w") as stream:
        print(json.dumps(outcome, default=str), file=stream)


def _print(write: Callable[[], None]) -> bool:
    """False if output was lost. A reader that has left, such as `head`, has all that it wants."""
    lost = None
    try:
        write()
    except OSError as error:
        lost = None if isinstance(error, BrokenPipeError) else error
    if lost:
        with contextlib.suppress(OSError):
            click.echo(f"error: cannot write the output\n  {lost.strerror}", err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would flush again as it exits, and complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return not lost


def _outcome(arguments: list[str], signals: Signals) -> Outcome:
    try:
        with signals:
            outcome = _run(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
    # A library may turn the interruption into an error of its own, which says nothing about the task or the bundle.
    return _INTERRUPTED if signals.received and _EXIT_STATUS[outcome["status"]] else outcome


def _run(arguments: list[str]) -> Outcome:
    try:
        result = velc.main(arguments, prog_name="velc", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        return {"status": "invalid", "message": error.format_message()}
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "velc"
        return {"status": "invalid", "message": f"error: {error.format_message()}\n  see `{command} --help`"}
    except click.Abort:
        return _INTERRUPTED
    except OSError as error:  # as when `--help` goes to a full disk
        return {"status": "failed", "message": f"error: velc stopped\n  {error}"}
    except Exception as error:
        return {"status": "failed", "message": f"error: velc stopped on {error!r}\n  this is a fault in velc"}
    if isinstance(result, int):  # click has answered --help or --version itself
        return {"status": "ok" if result == 0 else "failed"}
    return asdict(result)
