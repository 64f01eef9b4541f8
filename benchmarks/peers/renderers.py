"""clview and the peers behind one interface, each bound to one case."""

import hashlib
import importlib.util
import json
import os
import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
from cases import Case
from worker import RenderRequest

Statistics = dict[str, Any]


class RendererError(Exception):
    """A renderer failed a request. The message contains its error output."""


@dataclass(frozen=True)
class Setup:
    work: Path
    data: Path
    clview: Path
    clview_arguments: list[str]
    bpy_python: Path | None
    device: str  # "cpu" or "gpu"
    size: tuple[int, int]
    seconds: float  # of a timed image
    timeout: float  # for any one request, beyond the time that it asks for

    def make_directory(self, *names: str) -> Path:
        path = self.work.joinpath(*names)
        path.mkdir(parents=True, exist_ok=True)
        return path


def read_exr(path: Path, layer: str = "", names: str = "RGB") -> np.ndarray:
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return np.stack([channels[layer + name].pixels for name in names], -1).astype(np.float32)


class Renderer(ABC):
    max_request_factor = 1  # the longest request for a reference, in multiples of the timed render
    counts_samples = True

    def __init__(self, name: str, case: Case, scene: Path, setup: Setup) -> None:
        self.name, self.case, self.scene, self.setup = name, case, scene, setup
        self.stem = setup.make_directory("logs") / f"{name}-{case.name}-{setup.size[0]}"

    @abstractmethod
    def open(self) -> Statistics:
        """Loads the scene. Returns the "version", the "axes" to search, and the "seconds" that it took."""

    @abstractmethod
    def warm_up(self, request: RenderRequest) -> Statistics:
        """Must precede render. It may use the device, but nothing that it does is timed."""

    @abstractmethod
    def render(self, request: RenderRequest) -> tuple[np.ndarray, Statistics]: ...

    @abstractmethod
    def close(self) -> None: ...


class Clview(Renderer):
    """Each image is a run of `clview render`. A request with samples == 0 is limited by its seconds."""

    max_request_factor = 60
    warm = False

    def open(self) -> Statistics:
        digest = hashlib.sha256(self.setup.clview.read_bytes()).hexdigest()[:12]
        return {"version": " ".join([digest, *self.setup.clview_arguments]), "axes": {}, "seconds": 0}

    def warm_up(self, request: RenderRequest) -> Statistics:
        """Fills the kernel caches."""
        seconds = 0 if self.warm else self.render(RenderRequest({}, 2, 0, 0))[1]["first_picture_seconds"]
        self.warm = True
        return {"seconds": seconds}

    def render(self, request: RenderRequest) -> tuple[np.ndarray, Statistics]:
        case, setup = self.case, self.setup
        image, stats_path = self.stem.with_suffix(".exr"), self.stem.with_suffix(".json")
        options = {
            "size": "{}x{}".format(*setup.size),
            "device": setup.device,
            "seed": request.seed,
            "samples" if request.samples else "time": request.samples or request.seconds,
            "stats": stats_path,
            "output": image,
        }
        command = [str(setup.clview), "render", str(self.scene), "--reference", *setup.clview_arguments]
        command += case.get_clview_options(setup.data) + [f"--{name}={value}" for name, value in options.items()]
        try:
            process = subprocess.run(
                command, capture_output=True, text=True, timeout=setup.timeout + 2 * request.seconds
            )
        except subprocess.TimeoutExpired as expired:
            raise RendererError(f"timeout after {expired.timeout:.0f} s") from None
        if process.returncode != 0:
            raise RendererError(f"exit status {process.returncode}: {process.stderr.strip()}")
        stats = json.loads(stats_path.read_text())
        stats["seconds"] = stats["render_seconds"]
        return read_exr(image), stats

    def close(self) -> None:
        self.warm = False


class PeerProcess(Renderer):
    """A client of worker.serve_requests. The process starts when it is needed, and again after a failure."""

    def __init__(self, name: str, case: Case, scene: Path, setup: Setup) -> None:
        super().__init__(name, case, scene, setup)
        self.process: subprocess.Popen[bytes] | None = None
        self.counts_samples = name != "luxcore"
        self.max_request_factor = {"mitsuba": 1, "luxcore": 26}.get(name, 10)

    def get_command(self) -> list[str]:
        script = str(Path(__file__).with_name(f"{self.name.partition('-')[0]}_peer.py"))
        if self.name == "cycles":
            return ["blender", "--background", "--factory-startup", "--python", script, "--"]
        return [str(self.setup.bpy_python) if self.name == "cycles-bpy" else sys.executable, script]

    def get_environment(self) -> dict[str, str]:
        # LuxCore's compiled kernels outgrow the driver's default cache.
        result = {"CUDA_CACHE_MAXSIZE": str(4 << 30), "PYTHONUNBUFFERED": "1"} | dict(os.environ)
        if self.name == "luxcore" and (package := importlib.util.find_spec("pyluxcore")) and package.origin:
            # The package loads TBB's allocator late. A driver loaded after it would free with one allocator what it
            # took from the other, and abort.
            libraries = Path(package.origin).parent.with_suffix(".libs")
            result["LD_PRELOAD"] = " ".join(map(str, libraries.glob("libtbbmalloc_proxy*")))
        return result

    def open(self) -> Statistics:
        if self.process is None:
            self.connection, child_end = socket.socketpair()
            with child_end, self.stem.with_suffix(".log").open("w") as log:
                try:
                    self.process = subprocess.Popen(
                        [*self.get_command(), str(child_end.fileno())],
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        pass_fds=[child_end.fileno()],
                        env=self.get_environment(),
                    )
                except OSError as error:
                    raise RendererError(str(error)) from None
            request = {"scene": str(self.scene), "size": self.setup.size, "on_gpu": self.setup.device == "gpu"}
            self.opened = self.send_request({"action": "open"} | request)
        return self.opened

    def send_request(self, request: dict[str, Any], seconds: float = 0) -> Statistics:
        assert self.process is not None
        self.connection.settimeout(self.setup.timeout + 2 * seconds)
        try:
            self.connection.sendall(json.dumps(request).encode() + b"\n")
            with self.connection.makefile() as replies:
                return json.loads(replies.readline())
        except TimeoutError:
            cause = f"timeout after {self.connection.gettimeout():.0f} s"
        except (OSError, json.JSONDecodeError):
            cause = f"exit status {self.process.wait()}"
        self.close()
        log = self.stem.with_suffix(".log").read_text(errors="replace")
        lines = [line.strip()[:300] for line in log.splitlines() if line.strip()]
        error_lines = [line for line in lines if "error" in line.lower() or "critical" in line.lower()]
        raise RendererError(f"{cause}: " + " | ".join((error_lines or lines)[-3:]))

    def warm_up(self, request: RenderRequest) -> Statistics:
        self.open()
        return self.send_request({"action": "warm_up", "request": asdict(request)}, request.seconds)

    def render(self, request: RenderRequest) -> tuple[np.ndarray, Statistics]:
        image = self.stem.with_suffix(".npy")
        stats = self.send_request(
            {"action": "render", "request": asdict(request), "image": str(image)}, request.seconds
        )
        return np.nan_to_num(np.load(image), posinf=0), stats

    def close(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.connection.close()
            self.process = None
