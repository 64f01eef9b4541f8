"""Times the kernel workbench.

    python3 benchmarks/workbench.py build/clview SCRATCH_DIRECTORY [save] [host] [streams]

save: the latency from saving a 100-line kernel to its first frame in the window on $DISPLAY.
host: the host overhead per frame of each example.
streams: blur and morphology on raw 1080p frames, beside ffmpeg if it is installed.

Needs NumPy.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from inputs import generate_long_kernel
from monitored_window import MonitoredWindow

SAVES, FRAMES = 7, 60
FILTERS = {"blur": "gblur=sigma=3", "morphology": "erosion,erosion,dilation,dilation"}


def time_saves(clview: Path, scratch: Path) -> None:
    kernel = scratch / "edited.cl"
    kernel.write_text(generate_long_kernel(100))
    seconds = []
    with MonitoredWindow([clview, kernel, "--size", "1280x720", "--samples", "1"], scratch) as window:
        for _ in range(SAVES):
            seconds.append(window.measure_reload_seconds(lambda: kernel.write_text(generate_long_kernel(100))))
            time.sleep(0.3)
    print(f"save to frame: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")


def time_host(clview: Path, _: Path) -> None:
    for name in ["mandelbrot", "reaction-diffusion", "flame", "morphology"]:
        report = subprocess.check_output([clview, "bench", "--kernel", name, "--size", "1920x1080", "--json"])
        timing = json.loads(report)["variants"][0]
        print(f"{name}: kernels {timing['median_ms']:.3f} ms, host {timing['host_ms']:.3f} ms")


def measure_frame_milliseconds(command: list[str]) -> float:
    start = time.monotonic()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return 1000 * (time.monotonic() - start) / FRAMES


def time_streams(clview: Path, scratch: Path) -> None:
    frames, stats = scratch / "frames.raw", scratch / "stats.json"
    frames.write_bytes(os.urandom(1920 * 1080 * 3) * FRAMES)
    for name, chain in FILTERS.items():
        clview_command = [str(clview), "render", str(frames), "--raw", "1920x1080:rgb24", "--kernel", name, "-o", "-"]
        measure_frame_milliseconds([*clview_command, "--frames", "0"])  # fills the program cache
        total = measure_frame_milliseconds([*clview_command, "--stats", str(stats)])
        results = json.loads(stats.read_text())
        device = 1000 * sum(stage["seconds"] for stage in results["stages"].values()) / FRAMES
        print(f"{name}: {total:.1f} ms per frame, {results['frame_ms']:.1f} without start-up, {device:.1f} in kernels")
        if shutil.which("ffmpeg"):
            raw = ["-f", "rawvideo", "-pix_fmt", "rgb24"]
            ffmpeg_command = ["ffmpeg", "-v", "error", *raw, "-s", "1920x1080", "-i", str(frames)]
            ffmpeg_command += ["-vf", f"format=gbrp,{chain}", *raw, "-"]
            print(f"  ffmpeg: {measure_frame_milliseconds(ffmpeg_command):.1f} ms")
    frames.unlink()


def main() -> None:
    clview, scratch = map(Path, sys.argv[1:3])
    scratch.mkdir(parents=True, exist_ok=True)
    parts = {"save": time_saves, "host": time_host, "streams": time_streams}
    for name in sys.argv[3:] or parts:
        parts[name](clview, scratch)


if __name__ == "__main__":
    main()
