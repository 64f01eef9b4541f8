"""Measures the error of denoised and of raw images on the benchmark cases, and the denoiser's time.

    python3 benchmarks/peers/denoiser.py --device gpu --size 1920x1080 --work /tmp/denoiser

The converged images are kept in the work directory. Their own noise adds the same amount to every error.
"""

import argparse
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from cases import CASES, Case, prepare_model_file
from measure import compute_error
from oidn import denoise_with_oidn
from renderers import read_exr

ROOT = Path(__file__).resolve().parents[2]
CONVERGED_SEED = 1000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="the directory for scenes and converged images")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data", help="scenes/ and environments/")
    parser.add_argument("--clview", type=Path, default=ROOT / "build/clview")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--size", default="480x270")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--samples", nargs="+", type=int, default=[1, 4, 16, 64, 256, 1024, 4096])
    parser.add_argument("--converged-samples", type=int, default=16384)
    parser.add_argument("--jobs", type=int, default=1, help="concurrent renders; more than 1 invalidates the times")
    parser.add_argument(
        "--oidn", type=Path, metavar="LIBRARY", help="adds the error of Open Image Denoise to each cell"
    )
    return parser.parse_args()


def measure_case(case: Case, arguments: argparse.Namespace) -> str:
    """Returns the case's row of the table."""
    directory = arguments.work / case.name
    directory.mkdir(parents=True, exist_ok=True)
    command = [arguments.clview.resolve(), "render", prepare_model_file(case, arguments.data, directory)]
    command += [*case.get_clview_options(arguments.data), "--size", arguments.size, "--device", arguments.device]

    def render_image(samples: int, denoised: bool, seed: int = arguments.seed) -> tuple[np.ndarray, Any]:
        with tempfile.TemporaryDirectory() as scratch:
            image, stats = Path(scratch, "image.exr"), Path(scratch, "stats.json")
            options = [f"--samples={samples}", f"--seed={seed}", f"--stats={stats}", f"--output={image}"]
            subprocess.run(command + options + ([] if denoised else ["--reference"]), check=True)
            return read_exr(image), json.loads(stats.read_text())["stages"]

    reference_path = directory / f"converged-{arguments.size}-{arguments.converged_samples}.npy"
    if not reference_path.exists():
        np.save(reference_path, render_image(arguments.converged_samples, False, CONVERGED_SEED)[0])
    converged = np.load(reference_path)

    with ThreadPoolExecutor(arguments.jobs) as pool:
        raw = list(pool.map(render_image, arguments.samples, [False] * len(arguments.samples)))
        denoised = list(pool.map(render_image, arguments.samples, [True] * len(arguments.samples)))
    pairs = zip(denoised, raw, strict=True)
    cells = [
        f"{compute_error(clean[0], converged):.2e} / {compute_error(noisy[0], converged):.2e}" for clean, noisy in pairs
    ]
    if arguments.oidn:
        passes = directory / "passes.exr"
        subprocess.run([*command, "--samples=64", "--reference", "--set=render.passes=on", "-o", passes], check=True)
        feature_buffers = read_exr(passes, "albedo."), read_exr(passes, "normal.", "XYZ")
        errors = [
            compute_error(denoise_with_oidn(arguments.oidn, noisy[0], *feature_buffers), converged) for noisy in raw
        ]
        cells = [f"{cell} / {oidn_error:.2e}" for cell, oidn_error in zip(cells, errors, strict=True)]
    milliseconds = 1000 * min(stages["denoise"]["seconds"] for _, stages in denoised)
    return f"| {case.name} | {' | '.join(cells)} | {milliseconds:.2f} |"


def main() -> None:
    arguments = parse_arguments()
    print(f"| Denoised / raw error at | {' | '.join(map(str, arguments.samples))} | Filter, ms |")
    print("|---|" + "---:|" * (len(arguments.samples) + 1))
    for name in arguments.cases:
        print(measure_case(CASES[name], arguments), flush=True)


if __name__ == "__main__":
    main()
