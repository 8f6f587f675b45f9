"""Where the runs happen: in this process or in local ones."""

import os
import pickle
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing import active_children, get_context, parent_process
from pathlib import Path
from typing import Any, TypeAlias

from ..core.errors import InputError
from ..core.scratch import scratch_in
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
    stack = ExitStack()
    (file := stack.enter_context(scratch_in()) / "work").write_bytes(
        pickle.dumps(work, pickle.HIGHEST_PROTOCOL)
    )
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
        stack.close()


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
