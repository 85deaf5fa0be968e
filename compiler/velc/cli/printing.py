"""An outcome as text. An outcome is the JSON object that `--json` prints."""

import shlex
from typing import Any

import click

Outcome = dict[str, Any]


def show(outcome: Outcome, command: str) -> None:
    if "message" in outcome:
        click.echo(outcome["message"], err=True)
    elif outcome["status"] == "certified":
        click.echo("\n".join(_certified(outcome, command)))


def _certified(outcome: Outcome, command: str) -> list[str]:
    folder, name = str(outcome["bundle"]), outcome["name"]
    plan = _steps(outcome["prefix_steps"])
    plan += f", then a cycle of {_steps(outcome['cycle_steps'])} for ever" if outcome["cycle_steps"] else ", then done"
    lines = [f"certified {folder}: {plan}"]
    if command == "check":
        for heading in ("proved", "assumed"):
            lines += ["", f"{heading}:", *(f"  - {sentence}" for sentence in outcome[heading])]
    else:
        lines.append(f"  wrote {name}.c, {name}.h and {name}.onnx")
        lines.append(f"  to see what is proved and assumed: velc check {shlex.quote(folder)}")
    return lines


def _steps(count: int) -> str:
    return "1 step" if count == 1 else f"{count} steps"
