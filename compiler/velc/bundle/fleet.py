"""Many builds at once. Workers search; this process reads, checks and writes."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from attrs import frozen

from velc.bundle.building import DEFAULT_PARENT, Job, begin, finish, unreplaced
from velc.bundle.options import Options, options_of
from velc.bundle.results import Failed, Invalid, Result
from velc.bundle.workers import NoCluster, search_locally, search_on_cluster
from velc.emit.names import bundle_name

log = logging.getLogger(__name__)

_BEST_FIRST = ("certified", "failed", "invalid")


@frozen
class Fleet:
    """The result for each task file, in the order given, and the worst of their statuses."""

    status: str
    builds: dict[str, Result]


def build_many(tasks: Sequence[Path], out: Path | None, scheduler: str | None, **settings: Any) -> Fleet | Result:
    """Several tasks go to `out`/NAME. One task is answered as `build` answers it, and `settings` are its keywords."""
    options = options_of(**settings)
    if isinstance(options, Invalid):
        return options
    folders = {task: (out or DEFAULT_PARENT) / bundle_name(task.stem) for task in tasks}
    if len(tasks) == 1 and out is not None:
        folders[tasks[0]] = out
    if (refusal := _unless_apart(folders)) is not None:
        return refusal
    begun = {task: begin(task, folder, options) for task, folder in folders.items()}
    results = {task: each for task, each in begun.items() if not isinstance(each, Job)}
    if jobs := [each for each in begun.values() if isinstance(each, Job)]:
        try:
            results |= _run(jobs, options, scheduler)
        except NoCluster as error:
            return Invalid(f"error: cannot use the scheduler at {scheduler}\n  {error}")
    if len(tasks) == 1:
        return results[tasks[0]]
    worst = max((result.status for result in results.values()), key=_BEST_FIRST.index)
    return Fleet(worst, {str(task): results[task] for task in folders})


def _unless_apart(folders: Mapping[Path, Path]) -> Invalid | None:
    """Some file systems ignore letter case."""
    owners: dict[str, Path] = {}
    for task, folder in folders.items():
        if (other := owners.setdefault(folder.name.casefold(), task)) != task:
            return Invalid(
                f"error: {other} and {task} would both be written to {folder}\n  rename one, or build them apart"
            )
    return None


def _run(jobs: Sequence[Job], options: Options, scheduler: str | None) -> dict[Path, Result]:
    searches = [(dict(job.program.files), job.program.entry, options, job.last) for job in jobs]
    results: dict[Path, Result] = {}
    with closing(search_locally(searches) if scheduler is None else search_on_cluster(searches, scheduler)) as finished:
        for index, future in finished:
            job = jobs[index]
            try:
                results[job.task] = finish(job, future.result())
            except Exception as error:
                cause = "as its worker process died" if isinstance(error, BrokenExecutor) else f"on {error!r}"
                results[job.task] = unreplaced(job.folder, Failed(f"error: the build stopped {cause}"))
            log.info("%d of %d: %s %s", len(results), len(jobs), results[job.task].status, job.task)
    return results
