"""Prints what controllers cost on a Cortex-M4F: `python benchmarks/embedded.py [TASK.vel | BUNDLE]...`

Needs arm-none-eabi-gcc with newlib, and qemu-system-arm. Each controller is fed its own reference, through the
prefix and one lap, and the dearest step is reported.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import jinja2
import numpy as np

import velc
from velc.controller import Document, read_document

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
BOARD = EXAMPLES / "embedded"
TASKS = [
    "embedded/cart",
    "embedded/cart_1khz",
    "paper/rooms9",
    "paper/quad_triangle",
    "paper/quad_ring",
    "robots/warehouse",
    "robots/crazyflie_planar",
]
COMPILE = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-O2"]
LINK = ["-T", BOARD / "mps2.ld", "-nostartfiles", "--specs=rdimon.specs", "-Wl,--gc-sections"]
# With this -icount, QEMU's clock advances by 1024 ns for each instruction.
QEMU = ["qemu-system-arm", "-M", "mps2-an386", "-display", "none", "-semihosting", "-icount", "shift=10"]
COLUMNS = ["Controller", "States", "Inputs", "Rows", "Flash (B)", "RAM (B)", "Stack (B)", "Instructions a step"]


def run(*command: str | Path, cwd: Path) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True, timeout=300).stdout


def document_of(bundle: Path) -> Document:
    return read_document((bundle / "certificate.json").read_bytes())


def references_of(bundle: Path) -> np.ndarray:
    """The reference's readings, through the prefix and one lap."""
    controller = document_of(bundle).certificate.controller
    prefix, cycle = controller.lasso(controller.start[0].segment)
    rows = np.concatenate([controller.segments[index].reference.rows for index in prefix + cycle])
    return rows[:, : len(controller.interface.readings)]


def write_main(template: str, bundle: Path, scratch: Path) -> Document:
    """Writes main.c, which feeds the controller its own reference."""
    document, main = document_of(bundle), jinja2.Template((HERE / template).read_text())
    text = main.render(stem=document.name, name=document.name.lower(), references=references_of(bundle).tolist())
    (scratch / "main.c").write_text(text)
    return document


def measure(bundle: Path, scratch: Path) -> list[object]:
    document = write_main("embedded.c.jinja", bundle, scratch)
    name, controller = document.name, document.certificate.controller
    states, inputs = len(controller.interface.states), len(controller.interface.inputs)
    run(*COMPILE, "-fstack-usage", "-c", bundle / f"{name}.c", "-o", "controller.o", cwd=scratch)
    text, data, bss = map(int, run("arm-none-eabi-size", "controller.o", cwd=scratch).splitlines()[1].split()[:3])
    # Nothing recurs, so the sum of all frames bounds the stack.
    stack = sum(int(line.split("\t")[1]) for line in (scratch / "controller.su").read_text().splitlines())
    sources = ["main.c", "controller.o", BOARD / "mps2_startup.c"]
    run(*COMPILE, *LINK, "-I", bundle, "-I", BOARD, *sources, "-o", "firmware", cwd=scratch)
    instance, instructions = map(int, run(*QEMU, "-kernel", "firmware", cwd=scratch).split())
    rows = sum(map(len, controller.segments))
    return [name, states, inputs, rows, text + data, instance + data + bss, stack, instructions]


def main() -> None:
    print("|", " | ".join(COLUMNS), "|")
    print("|---" * len(COLUMNS) + "|")
    for path in [Path(argument) for argument in sys.argv[1:]] or [EXAMPLES / f"{task}.vel" for task in TASKS]:
        with tempfile.TemporaryDirectory() as scratch:
            bundle = path.resolve() if path.is_dir() else Path(scratch, "bundle")
            if not path.is_dir() and not (result := velc.build(path, bundle)):
                sys.exit(result.message)
            print("|", " | ".join(map(str, measure(bundle, Path(scratch)))), "|")


if __name__ == "__main__":
    main()
