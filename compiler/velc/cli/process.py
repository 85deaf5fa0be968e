"""The process round a command: its threads, its streams and its exit status."""

import contextlib
import gc
import io
import json
import os
import sys
from typing import NoReturn

import click
from attrs import asdict

from velc.cli.commands import velc
from velc.cli.printing import Outcome, show

_EXIT_STATUS = {"certified": 0, "ok": 0, "failed": 1, "invalid": 2}
_INTERRUPTED = {"status": "failed", "message": "error: interrupted"}


def main() -> NoReturn:
    # The matrices are small. OpenBLAS and MKL read this as numpy loads, and let their own settings overrule it.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Imports make many objects and little garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:]
    if "--json" in arguments:
        with contextlib.suppress(BrokenPipeError), os.fdopen(os.dup(1), "w") as stdout:
            os.dup2(2, 1)  # whatever else is printed, even by a native library, goes to stderr
            outcome = _run(arguments)
            print(json.dumps(outcome, default=str), file=stdout)
    else:
        outcome = _run(arguments)
        try:
            show(outcome, command=next((word for word in arguments if word in velc.commands), ""))
        except BrokenPipeError:  # The reader, such as `head`, has all that it wants. Python flushes again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.freeze()  # spares the interpreter's last collection, a tenth of a small build
    sys.exit(130 if outcome is _INTERRUPTED else _EXIT_STATUS[outcome["status"]])


def _run(arguments: list[str]) -> Outcome:
    try:
        result = velc.main(arguments, prog_name="velc", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        return {"status": "invalid", "message": error.format_message()}
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "velc"
        return {"status": "invalid", "message": f"error: {error.format_message()}\n  see `{command} --help`"}
    except (click.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except Exception as error:
        return {"status": "failed", "message": f"error: velc stopped on {error!r}\n  this is a fault in velc"}
    if isinstance(result, int):  # click has answered --help or --version itself
        return {"status": "ok" if result == 0 else "failed"}
    return asdict(result)
