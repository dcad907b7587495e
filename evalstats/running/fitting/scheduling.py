"""Where tasks run: in this process, or in joblib's workers once enough work is left to repay their start."""

import gc
import os
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from math import inf
from multiprocessing import parent_process
from threading import Thread
from time import monotonic, process_time, sleep
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from joblib.parallel import LokyBackend, get_active_backend

from evalstats.core.errors import EvalstatsError
from evalstats.running.estimators.description import redacted_error
from evalstats.running.fitting.job import Fit, Job, Task, branches

# Seconds of work left from which workers pay. New ones must first import what this process has just imported.
WORTH_STARTING = 2 * min(process_time(), 4)
WORTH_WAKING = 0.3
IDLE_SECONDS = 300  # after which joblib's workers quit
TASKS_PER_ROUND = 16  # for each worker, on a back end that gives results only when all are done
_workers_last_used: dict[int, float] = {}  # by their number


def run_fits(
    job: Job, wanted: Mapping[str, Sequence[int]], n_jobs: int | None, only_if_worthwhile: bool
) -> Generator[Fit, None, None]:
    """The `wanted` fits of each model, as they finish. With `only_if_worthwhile`, short work stays in this process."""
    workers = effective_n_jobs(n_jobs)
    backend = get_active_backend()[0]
    tasks = deque(_tasks(job, wanted, workers))
    if workers == 1 and not hasattr(backend, "client"):
        for task in tasks:
            yield from job.run(task)
    elif only_if_worthwhile and isinstance(backend, LokyBackend):
        yield from _local_then_workers(job, tasks, workers)
    else:
        yield from _in_workers(job, tasks, workers)


def _tasks(job: Job, wanted: Mapping[str, Sequence[int]], workers: int) -> list[Task]:
    by_number: dict[int, list[str]] = {}
    for name, numbers in wanted.items():
        for number in numbers:
            by_number.setdefault(number, []).append(name)
    tasks = [
        (number, tuple(learner.name for learner in family))
        for number, names in sorted(by_number.items())
        for family in branches((job.learners[name] for name in names), depth=0)
    ]
    if len(tasks) < workers:  # sharing a step is not worth an idle core
        return [(number, (name,)) for number, names in tasks for name in names]
    return tasks


def _local_then_workers(job: Job, tasks: deque[Task], workers: int) -> Iterator[Fit]:
    """Tasks run in a thread, so that the workers can be started in the middle of a long first fit."""
    awake = monotonic() - _workers_last_used.get(workers, -inf) < IDLE_SECONDS
    worth = WORTH_WAKING if awake else WORTH_STARTING
    warm_up = min(worth / 10, 0.3)  # a first fit may be slow only because it loads code
    start, total = monotonic(), len(tasks)
    with ThreadPoolExecutor(1) as here:
        while tasks:
            running: Future[list[Fit]] | None = here.submit(job.run, tasks.popleft())
            while running:
                if wait([running], timeout=warm_up).done:
                    yield from running.result()
                    running = None
                elapsed = monotonic() - start
                if elapsed > warm_up and elapsed / (total - len(tasks)) * len(tasks) > worth:
                    for fit in _in_workers(job, tasks, workers):
                        yield fit
                        if running and running.done():
                            yield from running.result()
                            running = None
                    tasks.clear()


def _in_workers(job: Job, tasks: deque[Task], workers: int) -> Iterator[Fit]:
    """joblib batches short tasks, and hands large arrays to local workers once, as memory maps."""
    if not tasks:
        return
    _workers_last_used.clear()  # a failure ends them
    try:
        for fits in _dispatch(job, list(tasks), workers):
            yield from fits
    except EvalstatsError:
        raise
    except Exception as error:
        message, cause = redacted_error(
            error, *((each.model, *each.whole.arguments.values()) for each in job.learners.values())
        )
        raise EvalstatsError(
            f"The workers failed: {' '.join(message.split())} "
            "A model may not be picklable, or memory may have run out. Try n_jobs=1 (--jobs 1)."
        ) from cause
    _workers_last_used[workers] = monotonic()


def _dispatch(job: Job, tasks: list[Task], workers: int) -> Iterator[list[Fit]]:
    backend = get_active_backend()[0]
    client = getattr(backend, "client", None)
    shared = job if client is None else _send_to_dask(client, job)
    calls = [delayed(_run)(shared, task, os.getpid()) for task in tasks]
    if client is not None and effective_n_jobs(-1) == 1:  # joblib would run the calls here, where the job is a future
        for function, arguments, _ in calls:
            yield client.submit(function, *arguments, pure=False).result()
    elif backend.supports_return_generator:
        yield from Parallel(workers, return_as="generator_unordered")(calls)
    else:
        size = TASKS_PER_ROUND * workers
        with Parallel(workers) as parallel:
            for start in range(0, len(calls), size):
                yield from parallel(calls[start : start + size])


def _send_to_dask(client: Any, job: Job) -> Any:
    """The job is sent once, as a task's result. Unlike scattered data, that outlives a worker's death."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(lambda: job, pure=False)


def _run(job: Job, task: Task, caller: int) -> list[Fit]:
    _set_up_worker(caller)
    if not hasattr(get_active_backend()[0], "client"):
        return job.run(task)
    # A model's own parallel work stays in this Dask worker. In the cluster's queue it could wait behind fits
    # that wait for this one.
    with parallel_config("threading", n_jobs=1):
        return job.run(task)


@cache
def _set_up_worker(caller: int) -> None:
    """If the process `caller` started this one, end when it does. A killed process cannot stop its workers."""
    parent = parent_process()
    if parent is None or parent.pid != caller:
        return
    # Without psutil, loky collects garbage every second, and would go through all that the imports made each time.
    gc.freeze()

    def watch() -> None:
        if parent.sentinel is None:  # loky's workers have none, except on Windows
            while os.getppid() == caller:
                sleep(0.5)
        else:
            parent.join()
        os._exit(1)

    Thread(target=watch, daemon=True).start()
