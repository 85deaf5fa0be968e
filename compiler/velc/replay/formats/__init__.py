"""A log file of any format as a `Recording`."""

from importlib.util import find_spec
from pathlib import Path

from velc.language import Model, TaskError
from velc.replay.formats.text import read_text
from velc.replay.formats.titles import Wanted
from velc.replay.options import Options
from velc.replay.recording import Recording

__all__ = ["read_recording"]


def read_recording(path: Path, model: Model, options: Options) -> Recording:
    """The format goes by the file's suffix. Raises `TaskError`."""
    wanted = Wanted.of(model, options.columns)
    try:
        path.stat()
        path = path.parent if path.name == "metadata.yaml" else path
        if path.is_dir() and not (path / "metadata.yaml").exists():
            hint = "a ROS 2 bag's folder has a metadata.yaml; without one, name its .mcap or .db3 file"
            raise TaskError(f"{path} is a folder, and no bag", hint=hint)
        if path.is_dir() or path.suffix in (".bag", ".db3", ".mcap"):
            _need("rosbags", "a ROS bag")
            from velc.replay.formats.ros import read_bag

            return read_bag(path, wanted)
        if path.suffix.lower() in (".ulg", ".ulog"):
            _need("pyulog", "a ULog")
            from velc.replay.formats.ulog import read_ulog

            return read_ulog(path, wanted)
        return read_text(path, wanted, options.encoding)
    except OSError as error:
        raise TaskError(f"cannot read {path}: {error.strerror or error}") from None


def _need(package: str, what: str) -> None:
    if find_spec(package) is None:
        hint = 'in a clone of velc, run: pip install ".[logs]"'
        raise TaskError(f"reading {what} needs `{package}`, which comes with the `logs` extra", hint=hint)
