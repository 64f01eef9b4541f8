"""The peer's side of the protocol with compare.py. Each peer runs in its own process, to isolate crashes and hangs."""

import json
import os
import sys
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Settings = dict[str, Any]

CORES = len(os.sched_getaffinity(0))


@dataclass
class RenderRequest:
    """One image. A peer with a sample limit takes about `samples`; any other renders for about `seconds`."""

    settings: Settings
    samples: int
    seconds: float
    seed: int


class Stopwatch:
    def __init__(self) -> None:
        self.wall_start, self.cpu_start = time.perf_counter(), time.process_time()

    def read(self) -> dict[str, float]:
        """core_seconds is how long the work would take with every core to itself."""
        return {
            "seconds": time.perf_counter() - self.wall_start,
            "core_seconds": (time.process_time() - self.cpu_start) / CORES,
        }


class Peer(ABC):
    version: str
    axes: dict[str, list[Any]]  # the settings to search, most influential first, each with its initial value first

    def __init__(self, scene: dict[str, Any], size: tuple[int, int], on_gpu: bool) -> None:
        self.scene, self.size, self.on_gpu = scene, size, on_gpu

    @abstractmethod
    def warm_up(self, request: RenderRequest) -> None:
        """Does all the loading, building and compiling that `request` needs."""

    @abstractmethod
    def render(self, request: RenderRequest) -> tuple[np.ndarray, dict[str, float]]:
        """Returns the image, top row first, and a Stopwatch reading with the "samples" per pixel."""


def serve_requests(peer_type: type[Peer]) -> None:
    """Answers a line of JSON with a line of JSON. The last argument is the socket's descriptor."""
    requests, replies = os.fdopen(int(sys.argv[-1])), os.fdopen(os.dup(int(sys.argv[-1])), "w")
    for line in requests:
        message, stopwatch = json.loads(line), Stopwatch()
        reply: dict[str, Any]
        if message["action"] == "open":
            peer = peer_type(json.loads(Path(message["scene"]).read_text()), tuple(message["size"]), message["on_gpu"])
            reply = stopwatch.read() | {"version": peer.version, "axes": peer.axes}
        elif message["action"] == "warm_up":
            peer.warm_up(RenderRequest(**message["request"]))
            reply = stopwatch.read()
        else:
            image, reply = peer.render(RenderRequest(**message["request"]))
            np.save(message["image"], image.astype(np.float32))
        print(json.dumps(reply), file=replies, flush=True)
