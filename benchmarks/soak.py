"""Soak test: resizes and reloads the window on $DISPLAY repeatedly, and prints its CPU time and memory at intervals.

    python3 benchmarks/soak.py build/clview SCRATCH_DIRECTORY [FRAMES]

Needs xdotool. The kernel file cycles through two animated kernels, a syntax error and a sky function.
"""

import itertools
import sys
from pathlib import Path

from monitored_window import MonitoredWindow

KERNEL = """kernel void k(global float4* out, int2 size, int frame) {{
    out[get_global_id(1) * size.x + get_global_id(0)] = {} * (frame % 16);
}}"""
SKY = "float3 sky(float3 direction) { return 1; }"
# Each source text, and the number of new frames to wait for.
VERSIONS = [(KERNEL.format("0.05f"), 1000), ("syntax error", 20), (KERNEL.format("0.06f"), 1000), (SKY, 0)]
SIZES = [("160", "100"), ("200", "90"), ("96", "128")]


def main() -> None:
    clview, scratch = map(Path, sys.argv[1:3])
    total = int(sys.argv[3]) if len(sys.argv) > 3 else 100_000
    scratch.mkdir(parents=True, exist_ok=True)
    kernel, model = scratch / "k.cl", scratch / "a.obj"
    kernel.write_text(VERSIONS[0][0])
    model.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with MonitoredWindow(
        [clview, model, kernel, "--size", "160x100", "--fps", "1000", "--samples", "2"], scratch
    ) as window:
        frames, reported, seconds_before = window.wait_for_frames(1), 0, 0.0
        window.run_xdotool("windowfocus", "key", "Tab")
        for (text, new_frames), size in zip(itertools.cycle(VERSIONS), itertools.cycle(SIZES), strict=False):
            kernel.write_text(text)
            window.run_xdotool("windowsize", *size)
            frames = window.wait_for_frames(frames + new_frames, settled=new_frames == 0, period=0.1)
            if new_frames > 0 or (frames < reported + total // 10 and frames < total):
                continue
            seconds, mebibytes = window.get_resource_usage()
            cost = 1000 * (seconds - seconds_before) / (frames - reported)
            print(f"{frames} frames: {cost:.2f} ms of CPU per frame, {mebibytes:.0f} MiB", flush=True)
            reported, seconds_before = frames, seconds
            if frames >= total:
                break


if __name__ == "__main__":
    main()
