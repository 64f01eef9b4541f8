"""Plays animations in the window on $DISPLAY, and prints how many poses per second it displayed.

python3 benchmarks/playback.py build/clview SCRATCH_DIRECTORY [MODEL...]

Besides the models, it plays a generated sequence of OBJ files with 100,000 triangles each.
"""

import json
import math
import subprocess
import sys
import time
from pathlib import Path

GRID_SIZE, FRAMES, SECONDS = 225, 24, 4


def write_waves(directory: Path) -> Path:
    vertex_indices = [row * GRID_SIZE + column + 1 for row in range(GRID_SIZE - 1) for column in range(GRID_SIZE - 1)]
    faces = "".join(
        f"f {a} {a + GRID_SIZE} {a + 1}\nf {a + 1} {a + GRID_SIZE} {a + GRID_SIZE + 1}\n" for a in vertex_indices
    )
    grid = [
        (2 * column / GRID_SIZE - 1, 2 * row / GRID_SIZE - 1) for row in range(GRID_SIZE) for column in range(GRID_SIZE)
    ]
    for frame in range(FRAMES):
        phase = 2 * math.pi * frame / FRAMES
        vertices = "".join(f"v {x:.6f} {0.08 * math.sin(14 * math.hypot(x, z) - phase):.6f} {z:.6f}\n" for x, z in grid)
        (directory / f"wave{frame}.obj").write_text(vertices + "s 1\n" + faces)
    return directory / "wave%d.obj"


def main() -> None:
    clview, scratch, *models = map(Path, sys.argv[1:])
    scratch.mkdir(parents=True, exist_ok=True)
    stats = scratch / "stats.json"
    for model in [*models, write_waves(scratch)]:
        # At 60 frames a second, the sequence offers as many poses as a continuous clip does.
        command = [str(clview), str(model), "--size", "1920x1080", "--fps", "60", f"--stats={stats}"]
        subprocess.run([*command, "--samples", "1", "--quit-after", "100"], check=True)  # fills the program cache
        with subprocess.Popen([*command, "--set", "window.play=true"]) as window:
            time.sleep(SECONDS)
            window.terminate()
        results = json.loads(stats.read_text())
        print(f"{model.name}: {results['poses'] / (SECONDS - results['first_picture_seconds']):.1f} poses per second")


if __name__ == "__main__":
    main()
