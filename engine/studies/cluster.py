"""Runs on a Dask cluster, whose workers need this very code and whose scheduler needs none."""

import pickle
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from ..core.errors import InputError
from ..core.version import code_digest
from .runner import Run, Work, run_once

PATIENCE = 15
"""s to wait for a worker."""

TRIES = 3
"""Times that the building is sent, since it is gone when every worker that held it is."""


def on_cluster(work: Work, seeds: list[int], scheduler: str) -> Iterator[Run]:
    try:
        import distributed
    except ImportError:
        raise InputError("A scheduler needs Evac's 'cluster' extra: install it.", "setup") from None
    dask: Any = distributed
    try:
        client = dask.Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        message = f"Cannot reach the scheduler '{scheduler}': {error}"
        raise InputError(message, "setup", scheduler) from None
    packed, left, failure = zlib.compress(pickle.dumps(work), 1), set(seeds), ""
    with client:
        for _ in range(TRIES):
            try:
                for run in _runs(dask, client, packed, sorted(left), scheduler):
                    left.discard(run["seed"])
                    yield run
                return
            except (dask.KilledWorker, dask.CancelledError, RuntimeError, OSError) as error:
                failure = repr(error)
    raise InputError(f"The cluster at '{scheduler}' gave up: {failure}", "setup", scheduler)


def _runs(dask: Any, client: Any, packed: bytes, seeds: list[int], scheduler: str) -> Iterator[Run]:
    def require_worker() -> None:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            message = f"The cluster at '{scheduler}' has had no worker for {PATIENCE} s: start one."
            raise InputError(message, "setup", scheduler) from None

    require_worker()
    shared, task = client.scatter([packed], broadcast=True, hash=False)[0], _task()
    waiting = {client.submit(task, shared, seed, pure=False) for seed in seeds}
    while waiting:
        try:
            with client.as_current():
                done, waiting = dask.wait(waiting, timeout=5, return_when="FIRST_COMPLETED")
        except TimeoutError:
            require_worker()
            continue
        for answer in (future.result() for future in done):
            if isinstance(answer, tuple):
                raise InputError(answer[0], *answer[1:])
            yield answer


def _task() -> Callable[[bytes, int], Any]:
    """A closure is pickled whole, so the scheduler can unpack it without importing Evac.

    It answers with a run, or with the arguments of an `InputError`.
    """
    module, code = __name__, code_digest()

    def task(packed: bytes, seed: int) -> Any:
        from importlib import import_module

        try:
            here = import_module(module)
        except ImportError as error:
            return f"A worker of the cluster lacks this Evac: {error}.", "setup"
        if here.code_digest() != code:
            return "A worker has other code of Evac than this machine: install one on all.", "setup"
        try:
            return here.run_packed(packed, seed)
        except here.InputError as error:
            return str(error), error.kind, error.subject

    return task


def run_packed(packed: bytes, seed: int) -> Run:
    return run_once(_unpacked(bytes(packed)), seed)


@lru_cache(1)
def _unpacked(packed: bytes) -> Work:
    work: Work = pickle.loads(zlib.decompress(packed))
    return work
