"""The features that are timed once each. Needs the `learn` and `distributed` extras."""

from pathlib import Path

from timing import EXAMPLES, Table, timed, velc_command

TRAIN = "import sys, pathlib, park; park.train(pathlib.Path(sys.argv[1]))"


def others(scratch: Path) -> Table:
    from distributed import LocalCluster

    example, network, out = EXAMPLES / "stable_baselines", scratch / "policy.onnx", ["--fresh", "-o", scratch / "out"]
    timed(1, "-c", f"import os; os.chdir({str(example)!r}); {TRAIN}", network)
    commands = {
        "`new`": ["new", scratch / "first"],
        "`margin` of rooms9": ["margin", EXAMPLES / "paper/rooms9.vel"],
        "`build` of park": ["build", example / "park.vel", *out],
        "`build --teacher policy.onnx` of park": ["build", example / "park.vel", "--teacher", network, *out],
    }
    yield ["Command", "Time (s)"]
    yield from ([title, f"{velc_command(1, *arguments).seconds:.1f}"] for title, arguments in commands.items())
    with LocalCluster(threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        fleet = [
            *sorted(EXAMPLES.glob("paper/*.vel")),
            "-o",
            scratch / "fleet",
            "--scheduler",
            cluster.scheduler_address,
        ]
        yield [
            "`build --scheduler` of all the paper's tasks, on a local cluster",
            f"{velc_command(1, 'build', *fleet).seconds:.1f}",
        ]
