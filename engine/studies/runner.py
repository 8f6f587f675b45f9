"""Where the runs happen: in this process, in local ones, or on a Dask cluster."""

import os
import pickle
import signal
import tempfile
import threading
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from multiprocessing import active_children, get_context, parent_process
from pathlib import Path
from typing import Any, TypeAlias

from ..core.errors import InputError
from ..core.version import VERSION
from ..scenario import Scenario
from ..simulation.pipeline import plan_crowds, walk
from ..simulation.site import Site

Run: TypeAlias = dict[str, Any]
Work: TypeAlias = tuple[Scenario, Site]

_work_of_this_process: list[Work] = []


def run_once(work: Work, seed: int) -> Run:
    scenario, site = work
    seeded = replace(scenario, settings=replace(scenario.settings, seed=seed))
    result = walk(plan_crowds(seeded, site), keep_tracks=False)
    return {
        "seed": seed,
        "evacuation_time": result.evacuation_time,
        "trapped": result.trapped,
        "unfinished": result.unfinished,
        "last_exit_time": result.last_exit_time,
        "people": result.people,
        "warnings": list(result.warnings),
    }


def locally(work: Work, seeds: list[int], jobs: int) -> Iterator[Run]:
    if min(jobs, len(seeds)) <= 1:
        yield from (run_once(work, seed) for seed in seeds)
        return
    others, context = set(active_children()), get_context("spawn")
    # By file: a process that is handed much as it starts holds up the start of the next.
    folder = tempfile.TemporaryDirectory(prefix="evac-", ignore_cleanup_errors=True)
    (file := Path(folder.name) / "work").write_bytes(pickle.dumps(work, pickle.HIGHEST_PROTOCOL))
    pool = ProcessPoolExecutor(min(jobs, len(seeds)), context, _start_process, (file,))
    try:
        futures = [pool.submit(_run_here, seed) for seed in seeds]
        yield from (future.result() for future in as_completed(futures))
    except BrokenProcessPool:
        raise InputError(
            "A worker process ended unexpectedly: use fewer jobs if memory is short.", "setup"
        ) from None
    finally:
        own = set(active_children()) - others
        pool.shutdown(wait=False, cancel_futures=True)
        for process in own:
            process.terminate()
        folder.cleanup()


def _start_process(file: Path) -> None:
    """Ctrl-C is the parent's to handle, and no worker outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    _work_of_this_process.append(pickle.loads(file.read_bytes()))


def _run_here(seed: int) -> Run:
    return run_once(_work_of_this_process[0], seed)


def on_cluster(work: Work, seeds: list[int], scheduler: str) -> Iterator[Run]:
    try:
        import distributed
    except ImportError:
        raise InputError("A scheduler needs Evac's 'cluster' extra: install it.", "setup") from None
    dask: Any = distributed
    try:
        client = dask.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach the scheduler '{scheduler}': {error}", "setup", scheduler
        ) from None
    with client:
        # A task, and not scattered data, so that it is made again if its worker is lost.
        shared = client.submit(_unpack, zlib.compress(pickle.dumps(work), 1), VERSION)
        futures = [client.submit(run_once, shared, seed, pure=False) for seed in seeds]
        try:
            yield from (future.result() for future in dask.as_completed(futures, loop=client.loop))
        except (dask.KilledWorker, dask.CancelledError, ImportError, RuntimeError) as error:
            raise InputError(
                f"The cluster at '{scheduler}' gave up: {error!r}", "setup", scheduler
            ) from None


def _unpack(packed: bytes, version: str) -> Work:
    if version != VERSION:
        raise InputError(
            f"A worker has Evac {VERSION}, and this machine {version}: use one.", "setup"
        )
    work: Work = pickle.loads(zlib.decompress(packed))
    return work
