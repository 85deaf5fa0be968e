"""velc and velrt, installed away from the checkout. These tests need a package index."""

import json
import shutil
import sys

import pytest

from support.programs import ROOT, attempt, run

PARTS = ["compiler", "runtime", "stdlib"]


@pytest.fixture
def source(tmp_path):
    """A copy to build from, so that nothing is left in the checkout."""
    folder = tmp_path / "source"
    for part in PARTS:
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info", "build"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, folder)
    return folder


def install(requirement, venv):
    """The names of all that a fresh environment holds once `requirement` is installed."""
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    run(*pip, "install", "--no-compile", requirement)
    return {package["name"].lower() for package in json.loads(run(*pip, "list", "--format=json"))}


def wheel(source):
    run(sys.executable, "-m", "build", "--outdir", source.parent / "dist", source)
    (built,) = (source.parent / "dist").glob("*.whl")
    return built


def git_url(source):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run("git", *identity, "commit", "-m", "Release", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("release", [wheel, git_url])
def test_an_installed_velc_builds_an_example_without_torch(source, tmp_path, release):
    venv, work = tmp_path / "venv", shutil.copytree(ROOT / "examples", tmp_path / "work")
    assert "torch" not in install(release(source), venv)
    shutil.rmtree(source)
    (site,) = venv.glob("lib/*/site-packages")
    for origin, package in [("compiler/velc", "velc"), ("stdlib", "velc/stdlib"), ("runtime/velrt", "velrt")]:
        files = (path for path in (ROOT / origin).rglob("*.*") if path.suffix not in (".pyc", ".md"))
        assert [path for path in files if not (site / package / path.relative_to(ROOT / origin)).exists()] == []
    for command in (["build", "paper/rooms9.vel"], ["check", "build/rooms9", "--against", "paper/rooms9.vel"]):
        assert json.loads(run(venv / "bin/velc", *command, "--json", cwd=work))["status"] == "certified"
    done = attempt(venv / "bin/velc", "build", "paper/rooms9.vel", "--teacher", "sac", cwd=work)
    assert (done.returncode, 'pip install ".[learn]"' in done.stderr) == (2, True)
    shutil.rmtree(venv)


def test_velrt_installs_and_runs_alone(source, tmp_path, walk_bundle):
    assert install(source / "runtime", tmp_path / "venv") == {"numpy", "velrt"}
    script = "import velrt; u, status = velrt.load('.').step([0]); print(u[0] > 0, status.name)"
    assert run(tmp_path / "venv/bin/python", "-c", script, cwd=walk_bundle) == "True RUNNING\n"
