"""An outcome as text, ending in the next command to run. An outcome is the JSON object that `--json` prints."""

import os
import shlex
from collections.abc import Callable, Iterator
from typing import Any

import click

from velc.wording import counted

Outcome = dict[str, Any]

_MOST_LISTED = 5


def show(outcome: Outcome, command: str) -> None:
    if "builds" in outcome:
        _show_builds(outcome["builds"])
    elif "message" in outcome:
        report = f"\n  the nearest miss is drawn in {outcome['report']}" if outcome.get("report") else ""
        click.echo(outcome["message"] + report, err=True)
    elif outcome.keys() != {"status"}:
        first, *rest = _SUMMARIES[command](outcome)
        click.secho(first, fg="red" if outcome["status"] == "failed" else "green", bold=True)
        click.echo("".join(f"{line}\n" for line in rest), nl=False)


def _show_builds(builds: dict[str, Outcome]) -> None:
    certified = [outcome for outcome in builds.values() if outcome["status"] == "certified"]
    for outcome in certified:
        click.secho(_certified(outcome), fg="green")
        click.echo("".join(f"{line}\n" for line in _notes(outcome)), nl=False)
    for task, outcome in builds.items():
        if outcome["status"] != "certified":
            click.echo(f"{task}:", err=True)
            show(outcome, "build")
    click.secho(f"{len(certified)} of {counted(len(builds), 'task')} certified", bold=True)


def _certified(outcome: Outcome) -> str:
    cycle = outcome["cycle_steps"]
    then = f"a cycle of {counted(cycle, 'step')} for ever" if cycle else "done"
    return f"certified {outcome['bundle']}: {counted(outcome['prefix_steps'], 'step')}, then {then}"


def _library(outcome: Outcome) -> Iterator[str]:
    for path in outcome["library_differs"]:
        yield f"  warning: the bundle's {path!r} differs from the installed library: it is older, newer or edited"


def _notes(outcome: Outcome) -> Iterator[str]:
    yield from _library(outcome)
    if outcome["library_differs"]:
        yield "  the proof is about the bundle's copy; `velc check --against TASK.vel` tries the installed one"
    if outcome["kept"]:
        yield f"  velc replaced files that may hold edits of yours, and saved them in {outcome['kept']}"


def _build(outcome: Outcome) -> Iterator[str]:
    folder, name = outcome["bundle"], outcome["name"]
    yield _certified(outcome)
    yield f"  wrote {name}.c, {name}.h and {name}.onnx; {folder / 'report.html'} shows the proof"
    yield from _notes(outcome)
    for command, distance in outcome.get("distances", {}).items():
        yield "  `{}` differs from the network's by {rms:.3g} (rms), and at most {greatest:.3g}, in random runs".format(
            command, **distance
        )
    yield f"  to see what is proved and assumed: velc check {_argument(folder)}"
    yield f"  to watch it run: velc sim {_argument(folder)} --animate {name}.svg"


def _emit(outcome: Outcome) -> Iterator[str]:
    yield _certified(outcome)
    yield "  wrote {name}.c, {name}.h and {name}.onnx".format_map(outcome)
    yield from _notes(outcome)


def _check(outcome: Outcome) -> Iterator[str]:
    yield _certified(outcome)
    yield from _notes(outcome)
    proved = (
        "proved, with the bundle's own library and not the installed one" if outcome["library_differs"] else "proved"
    )
    for heading, sentences in ((proved, outcome["proved"]), ("assumed", outcome["assumed"])):
        yield from ["", f"{heading}:", *(f"  - {sentence}" for sentence in sentences)]


def _new(outcome: Outcome) -> Iterator[str]:
    yield f"wrote {outcome['task']}, a task for std.{outcome['plant']}"
    yield f"  next: velc build {_argument(outcome['task'])}"


def _sim(outcome: Outcome) -> Iterator[str]:
    runs, faults, scale = outcome["runs"], outcome["faults"], outcome["scale"]
    bounds = "the stated bounds" if scale == 1 else f"{scale:g} times the stated bounds"
    bounds += f" on {', '.join(outcome['only'])}" if outcome["only"] and scale != 1 else ""
    noise = "extreme" if outcome["noise"] == "worst" else "random"
    yield f"{runs - len(faults)} of {counted(runs, 'simulated run')} did the task, under {noise} noise within {bounds}"
    yield from _library(outcome)
    if outcome["library_differs"]:
        yield "  the runs follow the bundle's copy, and are judged by it"
    yield from _some([f"run {fault['run']}: {fault['text']}" for fault in faults])
    if any("OUTSIDE" in fault["text"] for fault in faults):
        yield "  OUTSIDE means that the controller saw a measurement that the proof rules out, and went idle"
    if scale > 1:
        yield "  nothing is proved beyond the stated bounds; `velc margin` finds how wide they could be made"
    elif faults:
        yield "  the proof rules this out, so velc's checker or its simulator is at fault; please report the task"
    yield from (f"  wrote {path}" for path in outcome["wrote"])
    if not faults and scale == 1:
        yield f"  to go beyond the assumptions: velc sim {_argument(outcome['bundle'])} --noise worst --scale 2"


def _margin(outcome: Outcome) -> Iterator[str]:
    rows = [("range", "proved at", "none found at", "widest proved")]
    for growth in [*outcome["each"], *filter(None, [outcome["together"]])]:
        name = "all together" if growth is outcome["together"] else growth["names"][0]
        failed = "-" if growth["failed_at"] is None else f"x {growth['failed_at']:g}"
        widest = "" if growth is outcome["together"] else growth["statements"][0]
        rows.append((name, f"x {growth['factor']:g}", failed, widest))
    width = max(len(row[0]) for row in rows)
    yield f"how far each range of {outcome['task']} can widen, with the others as stated"
    yield from (f"  {name:{width}}  {good:9}  {bad:13}  {widest}".rstrip() for name, good, bad, widest in rows)
    yield from (f"  `{name}` has no width to multiply" for name in outcome["exact"])
    yield f"  each search had {outcome['time_limit']:g} s, and one that finds no proof does not show that none exists"
    yield "  each proof is of a new controller; a bundle covers only the ranges that it was built with"
    yield f"  to use a wider range, write it in the task, then: velc build {_argument(outcome['task'])}"


def _replay(outcome: Outcome) -> Iterator[str]:
    log, steps, unit = outcome["log"], counted(outcome["steps"], "step"), outcome["counted_in"]
    unexplained, gaps, suspect = outcome["unexplained"], outcome["unexamined"], outcome["suspect"]
    if unexplained:
        yield f"the stated bounds cannot explain {log}{' as it was read' if suspect else ''} ({steps})"
    elif gaps:
        yield f"only part of {log} could be examined, and that part fits the stated bounds ({steps})"
    else:
        yield f"the stated bounds explain {log} ({steps})"
    yield from _some([_stretch(unit, **stretch) for stretch in unexplained[: 1 if suspect else None]])
    for name, line in outcome["out_of_range"].items():
        yield f"  but `{name}` leaves its range, first {'on' if unit == 'lines' else 'at'} {_lines(unit, line, line)}"
    if outcome["skipped"]:
        yield f"  left out {counted(outcome['skipped'], 'step')}"
    yield from _some([f"{_lines(unit, gap['first_line'], gap['last_line'])}: {gap['reason']}" for gap in gaps])
    if outcome["bridged"]:
        yield f"  bridged {counted(outcome['bridged'], 'missing measurement')} with the model"
    yield from (f"  {note}" for note in outcome["notes"])
    if outcome["clock"] is None:
        yield "  no column is read as the time, so rows are taken to be one step apart; see --column time=TITLE"
    for index, changes in enumerate(outcome["remedies"]):
        yield "or these:" if index else "these bounds would explain it:"
        yield from (f"  {change['statement']}  # in place of: {change['stated']}" for change in changes)
    if suspect:
        yield from (suspect["cause"], f"  with {suspect['option']}, the log fits the stated bounds")
    elif outcome["remedies"]:
        yield "a log shows only what happened in it, so allow more than this, and build again"
    elif unexplained:
        yield "no plausible ranges were found that explain it; check the plant's equations, and the log's columns"
        yield "  for another unit or sign, pass --scale NAME=FACTOR"
    if gaps and not unexplained and outcome["status"] == "failed":
        yield "what was left out could hide anything; to accept that, pass --allow-gaps"
    elif not unexplained:
        yield "  this is evidence for the model, and no proof that the robot always keeps to it"


def _stretch(unit: str, state: str, first_line: float, last_line: float, excess: float | None) -> str:
    lines = _lines(unit, first_line, last_line)
    if excess is None:
        return f"{lines}: the expression for `{state}` is undefined"
    return f"{lines}: `{state}` ends a step up to {abs(excess):.3g} too {'high' if excess > 0 else 'low'}"


def _lines(unit: str, first: float, last: float) -> str:
    if unit == "seconds":
        return f"{first:.3f} s" if first == last else f"{first:.3f} s to {last:.3f} s"
    return f"line {first}" if first == last else f"lines {first} to {last}"


def _some(lines: list[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:_MOST_LISTED])
    if lines[_MOST_LISTED:]:
        yield f"  and {len(lines) - _MOST_LISTED} more, which --json lists"


def _argument(path: os.PathLike[str]) -> str:
    """The path as one word of a shell command that is not taken for an option."""
    text = os.fspath(path)
    return shlex.quote(f"./{text}" if text.startswith("-") else text)


_SUMMARIES: dict[str, Callable[[Outcome], Iterator[str]]] = {
    "build": _build,
    "check": _check,
    "emit": _emit,
    "margin": _margin,
    "new": _new,
    "replay": _replay,
    "sim": _sim,
}
