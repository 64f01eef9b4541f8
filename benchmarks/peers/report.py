"""Turns the entries' images and statistics into the table, the JSON file and the plot."""

import json
import statistics
from dataclasses import asdict
from pathlib import Path
from typing import Any

import measure
import numpy as np
from entry import Entry
from matplotlib.figure import Figure

Row = dict[str, Any]


def get_best_image(entry: Entry) -> tuple[np.ndarray, bool]:
    """Returns the lowest-noise image available, and whether it counts as converged."""
    if converged := entry.load_reference():
        return converged.image, entry.is_converged(converged)
    if runs := entry.get_full_runs():
        return np.mean([entry.load_image(str(run["seed"])) for run in runs], 0), False
    return entry.load_image("search"), False


def get_timed_points(entry: Entry, reference: np.ndarray | None) -> list[Row]:
    """Each timed run's error: against the converged image, or else from the spread between seeds."""
    images = {run["seed"]: entry.load_image(str(run["seed"])) for run in entry.record.runs}
    full_seeds = [run["seed"] for run in entry.get_full_runs()]
    weights = entry.get_error_weights()
    points = []
    for run in entry.record.runs:
        image = images[run["seed"]]
        others = [images[seed] for seed in full_seeds if seed != run["seed"]][:2]
        error = (
            measure.estimate_error(image, others, weights)
            if reference is None
            else measure.compute_error(image, reference)
        )
        points.append({key: run[key] for key in ("share", "seed", "samples", "seconds")} | {"error": error})
    return points


def summarize_entry(entry: Entry) -> Row:
    """The "basis" of the efficiency is "converged" (the definition), "seeds" or "search" (both estimates of it)."""
    record, runs = entry.record, entry.get_full_runs()
    row = {key: value for key, value in asdict(record).items() if key not in ("runs", "best")}
    row["settings"] = record.best.get("settings", {})
    if len(runs) >= 3:
        image, is_converged = get_best_image(entry)
        points, basis = (
            get_timed_points(entry, image if is_converged else None),
            "converged" if is_converged else "seeds",
        )
    elif record.best:
        trial = {"share": 1, "samples": record.best["samples"], "seconds": record.best["cost"]}
        points, basis = [trial | {"error": record.best["error"]}], "search"
    else:
        return row
    full = [point for point in points if point["share"] == 1]
    row |= {key: statistics.median(point[key] for point in full) for key in ("samples", "seconds", "error")}
    row["efficiency"] = statistics.median(1 / (point["error"] * point["seconds"]) for point in full)
    if runs and "rays_per_second" in runs[0]:
        row["mrays_per_second"] = statistics.median(run["rays_per_second"] for run in runs) / 1e6
        row["load_seconds"] = statistics.median(run["first_picture_seconds"] for run in runs)
        row |= {"device": runs[0]["device"], "stages": runs[0]["stages"]}
    return row | {"basis": basis, "points": points}


def compare_case(entries: list[Entry]) -> Row:
    rows = {entry.name: summarize_entry(entry) for entry in entries}
    measured = [entry for entry in entries if "efficiency" in rows[entry.name]]
    images = [get_best_image(entry) for entry in measured]
    for entry, (image, is_converged) in zip(measured[1:], images[1:], strict=True):
        comparison = measure.compare_images(image, images[0][0], noisy=not (is_converged and images[0][1]))
        rows[entry.name]["agreement"] = asdict(comparison) | {"with": measured[0].name}
    result: Row = {"renderers": rows}
    if peers := [entry.name for entry in measured if entry.name != "clview"]:
        result["best_peer"] = best = max(peers, key=lambda name: rows[name]["efficiency"])
        if "efficiency" in rows.get("clview", {}):
            result["ratio"] = rows["clview"]["efficiency"] / rows[best]["efficiency"]
    return result


def print_row(name: str, row: Row) -> None:
    if row["failure"]:
        print(f"  {name:<11}failed: {row['failure']}")
    if "efficiency" not in row:
        return
    details = " ".join(f"{key}={value}" for key, value in row["settings"].items())
    if "mrays_per_second" in row:
        details = f"{row['mrays_per_second']:.1f} Mrays/s"
    print(
        f"  {name:<11}{row['efficiency']:>10.4g} {row['basis']:<10}{row['error']:>9.3g}{row['seconds']:>8.2f}"
        f"{row['samples']:>8.0f}{row['load_seconds']:>7.1f}{row['compile_seconds']:>8.1f}  {details}"
    )
    if comparison := row.get("agreement"):
        print(
            f"  {'':<11}{'matches' if comparison['matches'] else 'DIFFERS FROM'} {comparison['with']}: means within "
            f"{comparison['mean']:.1%}; {comparison['grid'][0]}x{comparison['grid'][1]} blocks "
            f"{comparison['median']:.1%} at the median, "
            f"{comparison['percentile_95']:.1%} at the 95th percentile"
        )


def print_table(results: Row) -> None:
    print(
        f"\n{'':<13}{'efficiency':>10} {'basis':<10}{'error':>9}{'seconds':>8}{'samples':>8}{'load':>7}{'warm-up':>8}"
    )
    for name, case in results["cases"].items():
        print(f"{name}: clview is {case['ratio']:.2f} times {case['best_peer']}" if "ratio" in case else name)
        for renderer, row in case["renderers"].items():
            print_row(renderer, row)
    if "geometric_mean" in results:
        print(f"Geometric mean of {results['ratios']} ratios: {results['geometric_mean']:.2f}", flush=True)


def write_plot(results: Row, path: Path) -> None:
    cases = results["cases"]
    names = list(dict.fromkeys(name for case in cases.values() for name in case["renderers"]))
    figure = Figure(figsize=(3.2 * len(cases) + 1, 3.8), layout="constrained")
    legend = {}
    for axes, (title, case) in zip(figure.subplots(1, len(cases), squeeze=False)[0], cases.items(), strict=True):
        for name, row in case["renderers"].items():
            if "points" not in row:
                continue
            points = [(point["seconds"], point["error"]) for point in row["points"] if point["share"] != 1]
            seconds, errors = zip(*sorted([*points, (row["seconds"], row["error"])]), strict=True)
            (legend[name],) = axes.loglog(seconds, errors, "o-", color=f"C{names.index(name)}", markersize=4)
        axes.set(title=f"{title}: {case['ratio']:.2f}×" if "ratio" in case else title, xlabel="seconds")
        axes.tick_params(which="minor", labelbottom=False, labelleft=False)
        axes.grid(True, which="both", alpha=0.25)
    figure.supylabel("relative squared error", fontsize="medium")
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=len(names), frameon=False)
    figure.savefig(path, dpi=110)


def write_report(entries: list[Entry]) -> bool:
    """Returns whether clview has a ratio on every case."""
    setup, directory = entries[0].setup, entries[0].directory
    names = dict.fromkeys(entry.case for entry in entries)
    cases = {name: compare_case([entry for entry in entries if entry.case == name]) for name in names}
    results: Row = {"device": setup.device, "size": setup.size, "seconds": setup.seconds, "cases": cases}
    if ratios := [case["ratio"] for case in cases.values() if "ratio" in case]:
        results |= {"ratios": len(ratios), "geometric_mean": statistics.geometric_mean(ratios)}
    (directory / "results.json").write_text(json.dumps(results, indent=1))
    print_table(results)
    write_plot(results, directory / "results.png")
    print(f"Wrote results.json and results.png in {directory}")
    return len(ratios) == len(cases)
