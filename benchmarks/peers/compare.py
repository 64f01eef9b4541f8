"""Compares clview's efficiency, 1 / (error x seconds), with that of other renderers on one device.

    pip install -r benchmarks/peers/requirements.txt
    python3 benchmarks/peers/compare.py --device cpu --work /tmp/peers

There are three steps. "search" finds each peer's best settings. "time" takes five seeds from clview and from every
peer that came near the best one. "converge" renders 50 times the samples for clview and for the best peer, to measure
their errors against; until then errors are estimated from the spread between seeds. Only "time", and on a GPU
"search", need an idle machine.

Results are cached in the work directory, and a second run resumes. A changed clview binary is timed again.
"""

import argparse
import math
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from cases import CASES, prepare_model_file
from entry import CONVERGED_FACTOR, Entry, Record, Reference, log_progress
from export import export_scene
from renderers import Clview, PeerProcess, Renderer, RendererError, Setup
from report import summarize_entry, write_report
from search import Task, run_in_lockstep, search_settings
from worker import RenderRequest

ROOT = Path(__file__).resolve().parents[2]
RENDERERS = ["clview", "mitsuba", "cycles", "cycles-bpy", "luxcore"]
LUXCORE_APIS = ["optix", "cuda", "opencl"]
STEPS = ["search", "time", "converge"]
TIME_FRACTIONS = [1, 1, 1, 1, 1, 1 / 4, 1 / 16]  # by seed; the short runs are for the plot
PROVISIONAL_SAMPLES = 96
CANDIDATE_THRESHOLD = 0.7  # of the best peer's efficiency


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["cpu", "gpu"], required=True)
    parser.add_argument("--work", type=Path, required=True, help="the directory for scenes, images and results")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="scenes/ and environments/")
    parser.add_argument("--clview", type=Path, default=ROOT / "build/clview")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="passed on to clview")
    parser.add_argument("--bpy", type=Path, metavar="PYTHON", help="a Python that has bpy, for cycles-bpy")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--renderers", nargs="+", choices=RENDERERS, help="renderers to run; all are reported")
    parser.add_argument("--steps", nargs="*", choices=STEPS, default=STEPS, help="none: only report")
    parser.add_argument("--again", action="store_true", help="discard the timed runs of the chosen renderers")
    parser.add_argument("--size", help="default: 1920x1080 on a GPU, 480x270 on a CPU")
    parser.add_argument("--seconds", type=float, help="of a timed image; default: 1 on a GPU, 3 on a CPU")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for any one load or compile")
    parser.add_argument("--search-seconds", type=float, default=math.inf, help="ends a peer's search early")
    parser.add_argument("--luxcore-apis", nargs="+", choices=LUXCORE_APIS, default=LUXCORE_APIS, help="on a GPU")
    arguments = parser.parse_args()
    if not arguments.clview.is_file() or not (arguments.data / "scenes").is_dir():
        parser.error(f"needs the program {arguments.clview} and the directory {arguments.data / 'scenes'}")
    arguments.renderers = arguments.renderers or [name for name in RENDERERS if arguments.bpy or name != "cycles-bpy"]
    return arguments


def make_setup(arguments: argparse.Namespace) -> Setup:
    size, seconds = ("1920x1080", 1) if arguments.device == "gpu" else ("480x270", 3)
    width, height = map(int, (arguments.size or size).split("x"))
    return Setup(
        work=arguments.work.resolve(),
        data=arguments.data.resolve(),
        clview=arguments.clview.resolve(),
        clview_arguments=[f"--set={value}" for value in arguments.set],
        bpy_python=arguments.bpy,
        device=arguments.device,
        size=(width, height),
        seconds=arguments.seconds or seconds,
        timeout=arguments.timeout,
    )


def make_renderer(name: str, case_name: str, setup: Setup) -> Renderer:
    case, directory = CASES[case_name], setup.make_directory("scenes", case_name)
    model = prepare_model_file(case, setup.data, directory)
    if name == "clview":
        return Clview(name, case, model, setup)
    return PeerProcess(name, case, export_scene(case, model, setup.data, directory), setup)


def compile_luxcore(renderer: Renderer, api: str) -> float:
    """Compiles LuxCore's GPU kernels, which takes minutes and applies to every scene. Returns the seconds."""
    request = RenderRequest({"api": api, "tasks": 8192, "roulette_depth": 3, "sampler": "SOBOL"}, 1, 0, 0)
    try:
        renderer.warm_up(request)
        seconds = renderer.render(request)[1]["start_seconds"]
    finally:
        renderer.close()
    log_progress(f"luxcore compiled for {api} in {seconds:.0f} s")
    return seconds


def start_luxcore_compiles(setup: Setup, apis: list[str]) -> dict[str, Future[float]]:
    pool = ThreadPoolExecutor()
    sizes = [replace(setup, size=(64 + index, 36)) for index in range(len(apis))]  # a size names the log file
    renderers = [make_renderer("luxcore", "cornell", small) for small in sizes]
    return {api: pool.submit(compile_luxcore, renderer, api) for api, renderer in zip(apis, renderers, strict=True)}


def search_peer(entries: list[Entry], seconds: float, compiles: dict[str, Future[float]]) -> None:
    failures = {api: failure for api, compiled in compiles.items() if (failure := compiled.exception())}
    deadline = time.monotonic() + seconds
    for api, failure in failures.items():
        log_progress(f"luxcore cannot use {api}: {failure}")
    with ThreadPoolExecutor(len(entries)) as pool:
        open_futures = [pool.submit(entry.renderer.open) for entry in entries]

    def make_task(entry: Entry, open_future: Future[dict]) -> Task:
        opened = open_future.result()
        entry.record = Record(version=opened["version"], load_seconds=opened["seconds"])
        if compiles:
            opened["axes"]["api"] = [api for api in compiles if api not in failures]
            if not opened["axes"]["api"]:
                raise RendererError("; ".join(f"{api}: {failure}" for api, failure in failures.items()))
            entry.record.compile_seconds = compiles[opened["axes"]["api"][0]].result()
        yield from search_settings(entry, opened["axes"], deadline)

    run_in_lockstep(
        (entry, make_task(entry, open_future)) for entry, open_future in zip(entries, open_futures, strict=True)
    )


def run_timed_renders(entry: Entry) -> Task:
    for seed in range(len(entry.record.runs), len(TIME_FRACTIONS)):
        image, stats = yield entry.make_request(TIME_FRACTIONS[seed], seed)
        entry.save_image(str(seed), image)
        entry.record.runs.append(stats | {"seed": seed, "share": TIME_FRACTIONS[seed]})
        log_progress(f"{entry.label} seed {seed}: {stats['samples']:.0f} samples in {stats['seconds']:.2f} s")


def render_provisional_reference(entry: Entry) -> Task:
    image, _ = yield RenderRequest({}, PROVISIONAL_SAMPLES, 0, 999)
    np.save(entry.get_provisional_path(), image)


def render_reference(entry: Entry) -> Task:
    total = entry.load_reference() or Reference(np.zeros((*entry.setup.size[::-1], 3), np.float32), 0, 0)
    timed = entry.get_timed_sample_count()
    while not entry.is_converged(total):
        fraction = min(math.ceil(CONVERGED_FACTOR - total.samples / timed), entry.renderer.max_request_factor)
        request = entry.make_request(fraction, 1000 + total.request_count)
        image, stats = yield replace(request, samples=math.ceil(fraction * timed))
        samples = total.samples + stats["samples"]
        mean = total.image + (image - total.image) * np.float32(stats["samples"] / samples)
        total = Reference(mean, samples, total.request_count + 1)
        if fraction > 1 or total.request_count % 6 == 0 or entry.is_converged(total):
            entry.save_reference(total)
            log_progress(f"{entry.label} converging: {samples:.0f} of {CONVERGED_FACTOR * timed:.0f} samples")


def select_candidates(peers: list[Entry], fraction: float) -> list[Entry]:
    """The peers whose efficiency is at least `fraction` of the best on their case."""
    rated = [(peer, summarize_entry(peer)["efficiency"]) for peer in peers]
    return [
        peer
        for peer, efficiency in rated
        if all(efficiency >= fraction * other for competitor, other in rated if competitor.case == peer.case)
    ]


def run_steps(entries: list[Entry], arguments: argparse.Namespace, setup: Setup) -> None:
    selected = [entry for entry in entries if entry.name in arguments.renderers]
    clview_entries = [entry for entry in selected if entry.name == "clview"]
    unsearched = [entry for entry in selected if "search" in arguments.steps and entry not in clview_entries]
    unsearched = [entry for entry in unsearched if not entry.record.best]
    slow_compile = setup.device == "gpu" and any(entry.name == "luxcore" for entry in unsearched)
    compiles = start_luxcore_compiles(setup, arguments.luxcore_apis) if slow_compile else {}

    if "time" in arguments.steps:
        for entry in selected:
            if entry in clview_entries and (version := entry.renderer.open()["version"]) != entry.record.version:
                entry.record = Record(version=version)
            if arguments.again:
                entry.record.runs = []
        for entry in clview_entries:
            run_in_lockstep([(entry, run_timed_renders(entry))])
    if "converge" in arguments.steps:
        run_in_lockstep((entry, render_reference(entry)) for entry in clview_entries if entry.get_full_runs())
    unweighted = [entry for entry in entries if entry.name == "clview" and not entry.get_provisional_path().exists()]
    run_in_lockstep(
        (entry, render_provisional_reference(entry))
        for entry in unweighted
        if arguments.steps and not entry.load_reference()
    )

    for name in RENDERERS:
        if group := [entry for entry in unsearched if entry.name == name]:
            search_peer(group, arguments.search_seconds, compiles if name == "luxcore" else {})
            for entry in group:
                entry.renderer.close()
    peers = [entry for entry in entries if entry.record.best]
    if "time" in arguments.steps:
        # Search estimates are noisy, so other peers can become candidates once the best one has been timed.
        untimed = [peer for peer in peers if peer in selected]
        while pending := [peer for peer in select_candidates(peers, CANDIDATE_THRESHOLD) if peer in untimed]:
            run_in_lockstep((entry, run_timed_renders(entry)) for entry in pending)
            untimed = [peer for peer in untimed if peer not in pending]
    if "converge" in arguments.steps:
        run_in_lockstep((entry, render_reference(entry)) for entry in select_candidates(peers, 1) if entry in selected)


def main() -> int:
    arguments = parse_arguments()
    setup = make_setup(arguments)
    entries = [Entry(make_renderer(name, case, setup)) for case in arguments.cases for name in RENDERERS]
    log_progress("scenes are ready")
    try:
        run_steps(entries, arguments, setup)
    finally:
        for entry in entries:
            entry.renderer.close()
    return 0 if write_report([entry for entry in entries if entry.file.exists()] or entries) else 1


if __name__ == "__main__":
    sys.exit(main())
