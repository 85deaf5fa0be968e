"""Builds tasks again in forms that are no harder, and names each proof that is lost: `python benchmarks/no_harder.py`

It takes task files, or by default the robots and the sensing examples. The exit status is 1 if a proof is lost.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the command does

import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import velc
from velc.controller import Precision

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
INTERVAL = re.compile(r"(\w+) in \[([^,\]]+), ([^,\]]+)\]")


def in_goals(form: str) -> Callable[[str], str]:
    """Rewrites each interval of the `task` statement."""

    def rewrite(text: str) -> str:
        before, after = re.split(r"^task\b", text, flags=re.MULTILINE)
        return f"{before}task{INTERVAL.sub(form, after)}"

    return rewrite


def other_units(text: str) -> str:
    """The first lone command, in thousandths of its unit."""
    found = re.search(rf"^input {INTERVAL.pattern}", text, re.MULTILINE)
    if not found:
        return text
    name, low, high = found.groups()
    text = text.replace(found[0], f"input milli in [1000 * ({low}), 1000 * ({high})]\nlet {name} = milli / 1000")
    return re.sub(rf"^(idle|slew) {name} (=|within) ([^#\n]+)", r"\1 milli \2 1000 * (\3)", text, flags=re.MULTILINE)


def faster_rate(text: str) -> str:
    is_in_seconds = re.search(r"^der ", text, re.MULTILINE) and not re.search(r"^[^#\n]*\bsteps?\b", text, re.MULTILINE)
    return re.sub(r"^period ([^#\n]+)", r"period (\1) / 2", text, flags=re.MULTILINE) if is_in_seconds else text


def less_noise(text: str) -> str:
    return re.sub(r"^((?:sensor|output) .*within) ([^#\n]+)", r"\1 (\2) / 2", text, flags=re.MULTILINE)


FORMS = {
    "other units": other_units,
    "abs for in": in_goals(r"abs(\1 - ((\2) + (\3)) / 2) <= ((\3) - (\2)) / 2"),
    "a wider goal": in_goals(r"\1 in [1.25 * (\2) - 0.25 * (\3), 1.25 * (\3) - 0.25 * (\2)]"),
    "a faster rate": faster_rate,
    "less noise": less_noise,
}


def forms_of(text: str) -> Iterator[tuple[str, str, Precision]]:
    yield "double precision", text, "double"
    for name, rewrite in FORMS.items():
        if (changed := rewrite(text)) != text:
            yield name, changed, "single"


def main() -> None:
    tasks = [*map(Path, sys.argv[1:])] or sorted([*EXAMPLES.glob("robots/*.vel"), *EXAMPLES.glob("sensing/*.vel")])
    tried: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    for task in tasks:
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(task.parent, Path(scratch, "task")) / task.name
            if not velc.build(copy, Path(scratch, "as written")):
                print(f"{task.stem} does not build as written", flush=True)
                continue
            for form, text, precision in forms_of(task.read_text(encoding="utf-8")):
                copy.write_text(text, encoding="utf-8")
                result = velc.build(copy, Path(scratch, form), precision=precision)
                if isinstance(result, velc.Certified):
                    kept[form] += 1
                else:
                    print(f"{task.stem}, {form}: {result.message}", flush=True)
                tried[form] += 1
    print("| Form | Still builds |\n|---|---|")
    for form, count in tried.items():
        print(f"| {form} | {kept[form]} of {count} |")
    sys.exit(kept != tried)


if __name__ == "__main__":
    main()
