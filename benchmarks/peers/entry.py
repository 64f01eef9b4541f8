"""The results of one renderer on one case, stored in the work directory so that a run can be resumed."""

import json
import statistics
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import measure
import numpy as np
from renderers import Renderer, Statistics
from worker import RenderRequest, Settings

STARTED = time.monotonic()
CONVERGED_FACTOR = 50
SMALL_SIZE = (480, 270)


def log_progress(message: str) -> None:
    print(f"[{time.monotonic() - STARTED:5.0f} s] {message}", flush=True)


@dataclass
class Record:
    version: str = ""
    failure: str = ""
    load_seconds: float = 0  # reading the scene
    compile_seconds: float = 0  # the first warm-up: BVH and kernels
    trials: list[Statistics] = field(default_factory=list)  # of the search
    best: Statistics = field(default_factory=dict)  # among the trials, once the search has ended
    runs: list[Statistics] = field(default_factory=list)  # timed; "share" is the fraction of the full render time


@dataclass
class Reference:
    image: np.ndarray
    samples: float
    request_count: int  # each consumed one seed


class Entry:
    def __init__(self, renderer: Renderer) -> None:
        self.renderer, self.setup = renderer, renderer.setup
        self.name, self.case = renderer.name, renderer.case.name
        self.label = f"{self.name}-{self.case}"
        conditions = "{}-{}x{}-{:g}s".format(self.setup.device, *self.setup.size, self.setup.seconds)
        self.directory = self.setup.make_directory(conditions)
        self.file = self.directory / f"{self.label}.json"
        self.record = Record(**json.loads(self.file.read_text())) if self.file.exists() else Record()

    def save(self) -> None:
        self.file.write_text(json.dumps(asdict(self.record), indent=1))

    def save_image(self, name: str, image: np.ndarray) -> None:
        np.save(self.directory / f"{self.label}-{name}.npy", image)

    def load_image(self, name: str) -> np.ndarray:
        return np.load(self.directory / f"{self.label}-{name}.npy")

    def get_full_runs(self) -> list[Statistics]:
        return [run for run in self.record.runs if run["share"] == 1]

    def make_request(self, fraction: float, seed: int) -> RenderRequest:
        """A request for `fraction` of the full render time, with the best settings."""
        seconds, best = fraction * self.setup.seconds, self.record.best
        if not best:
            return RenderRequest({}, 0, seconds, seed)
        settings: Settings = best["settings"]
        return RenderRequest(settings, max(round(best["samples"] * seconds / best["cost"]), 1), seconds, seed)

    def get_timed_sample_count(self) -> float:
        runs = self.get_full_runs()
        return statistics.median(run["samples"] for run in runs) if runs else self.make_request(1, 0).samples

    def get_provisional_path(self) -> Path:
        """A low-noise clview render of the case, used until a converged reference exists."""
        return self.directory / f"{self.case}-stand-in.npy"

    def get_error_weights(self) -> np.ndarray:
        """The weights for measure.estimate_error, shared by all renderers. They must not be derived from the images
        under test, where a firefly would reduce its own weight."""
        converged = self.load_reference("clview")
        return measure.compute_error_weights(
            converged.image if converged else measure.apply_box_filter(np.load(self.get_provisional_path()))
        )

    def load_reference(self, renderer: str = "") -> Reference | None:
        """The reference with the most samples. With a box filter, an integer multiple of the size is also valid."""
        width, height = self.setup.size
        candidates = []
        for path in self.setup.make_directory("converged").glob(f"{renderer or self.name}-{self.case}-*x*.npz"):
            columns, rows = map(int, path.stem.rpartition("-")[2].split("x"))
            if columns % width == 0 and rows * width == columns * height:
                with np.load(path) as stored:
                    samples = float(stored["samples"]) * (columns // width) ** 2
                    candidates.append(
                        Reference(
                            measure.downsample(stored["image"], width, height), samples, int(stored["request_count"])
                        )
                    )
        return max(candidates, key=lambda converged: converged.samples) if candidates else None

    def is_converged(self, converged: Reference | None) -> bool:
        return converged is not None and converged.samples >= CONVERGED_FACTOR * self.get_timed_sample_count()

    def save_reference(self, converged: Reference) -> None:
        """Also saves it at the CPU benchmark's size, which is small enough to copy to another machine."""
        width, height = self.setup.size
        divides = width % SMALL_SIZE[0] == 0 and height * SMALL_SIZE[0] == width * SMALL_SIZE[1]
        for columns, rows in {self.setup.size, SMALL_SIZE if divides else self.setup.size}:
            stored: dict[str, Any] = {
                "image": measure.downsample(converged.image, columns, rows),
                "samples": converged.samples * (width // columns) ** 2,
                "request_count": converged.request_count,
            }
            np.savez(self.setup.make_directory("converged") / f"{self.label}-{columns}x{rows}.npz", **stored)
