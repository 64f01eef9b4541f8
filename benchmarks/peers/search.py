"""Finds a peer's best settings, by coordinate descent."""

import time
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import measure
import numpy as np
from entry import Entry, log_progress
from renderers import RendererError, Statistics
from worker import RenderRequest, Settings

# A task yields render requests and receives their results. A RendererError is raised at the yield.
Task = Generator[RenderRequest, tuple[np.ndarray, Statistics], None]

TRIAL_TIME_FRACTION = 1 / 3  # of the timed image's seconds
IMPROVEMENT_THRESHOLD = 0.97  # a smaller gain is treated as noise


def run_in_lockstep(tasks: Iterable[tuple[Entry, Task]]) -> None:
    """Runs tasks in rounds: all load and compile concurrently, then each renders with exclusive use of the device."""
    waiting: list[tuple[Entry, Task, RenderRequest]] = []

    def resume(entry: Entry, task: Task, result: Any) -> None:
        try:
            waiting.append(
                (entry, task, task.throw(result) if isinstance(result, RendererError) else task.send(result))
            )
        except StopIteration:
            entry.record.failure = ""
        except RendererError as failure:
            entry.record.failure = str(failure)
            log_progress(f"{entry.label} failed: {failure}")
        entry.save()

    for entry, task in tasks:
        resume(entry, task, None)
    while waiting:
        current, waiting = waiting, []
        with ThreadPoolExecutor(len(current)) as pool:
            warm_ups = [pool.submit(entry.renderer.warm_up, request) for entry, _, request in current]
        for (entry, task, request), warm_up in zip(current, warm_ups, strict=True):
            try:
                warm_up_seconds = warm_up.result()["seconds"]
                image, stats = entry.renderer.render(request)
            except RendererError as failure:
                resume(entry, task, failure)
                continue
            record = entry.record
            record.compile_seconds = record.compile_seconds or warm_up_seconds + stats.get("start_seconds", 0)
            resume(entry, task, (image, stats))


def search_settings(entry: Entry, axes: dict[str, list[Any]], deadline: float) -> Task:
    """A trial's score is its error times its cost. On a CPU the cost is CPU time, which ignores other load."""
    clock = "seconds" if entry.setup.device == "gpu" else "core_seconds"
    seconds = entry.setup.seconds * (TRIAL_TIME_FRACTION if entry.renderer.counts_samples else 1)
    settings: Settings = {name: values[0] for name, values in axes.items()}
    trials = entry.record.trials = []

    def record_trial(settings: Settings, stats: Statistics, error: float) -> Statistics:
        trial: Statistics = stats | {"settings": settings, "cost": stats[clock], "error": error}
        trial["score"] = error * trial["cost"] if error > 0 else float("inf")
        trials.append(trial)
        log_progress(
            f"{entry.label} {' '.join(map(str, settings.values()))}: {trial['samples']:.0f} samples in "
            f"{trial['cost']:.2f} s, efficiency {1 / trial['score']:.4g}"
        )
        return trial

    samples = 2
    first, stats = yield RenderRequest(settings, samples, seconds, 100)
    while stats[clock] < 0.7 * seconds:
        samples = max(round(samples * min(seconds / stats[clock], 32)), samples + 1)
        first, stats = yield RenderRequest(settings, samples, seconds, 100)
    second, stats = yield RenderRequest(settings, samples, seconds, 101)
    weights = entry.get_error_weights()
    best = record_trial(settings, stats, measure.estimate_pair_error(first, second, weights))
    total, total_samples = (first + second) * stats["samples"], 2 * stats["samples"]

    changes = [(name, value) for name, values in axes.items() for value in values[1:]]
    for seed, (name, value) in enumerate(changes, 102):
        settings = best["settings"] | {name: value}
        try:
            if time.monotonic() > deadline:
                raise RendererError("skipped: the search deadline passed")
            image, stats = yield RenderRequest(settings, samples, seconds, seed)
            if stats["samples"] < 1:  # a mostly black image has low variance, and would win
                raise RendererError("fewer than 1 sample per pixel")
        except RendererError as failure:
            trials.append({"settings": settings, "failure": str(failure)})
            log_progress(f"{entry.label} {name}={value}: {failure}")
            continue
        trial = record_trial(settings, stats, measure.estimate_error(image, [first, second], weights))
        total, total_samples = total + image * trial["samples"], total_samples + trial["samples"]
        if trial["score"] < IMPROVEMENT_THRESHOLD * best["score"]:
            best = trial
    entry.save_image("search", total / total_samples)
    entry.record.best = best
