"""Times the window's first frame for meshes of increasing size, and reports the peak host memory.

xvfb-run python3 benchmarks/large_scene.py build/clview 1 3 10
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from meshes import make_displaced_sphere, write_mesh


def measure_first_frame(clview: str, model: Path) -> tuple[float, float]:
    """Returns the seconds to the first frame, and the peak resident GB of the process that holds the scene."""
    stats = model.with_suffix(".json")
    window = subprocess.Popen([clview, model, "--size=1280x720", "--quit-after=1", f"--stats={stats}"])
    usage = os.wait4(window.pid, 0)[2]
    return json.loads(stats.read_text())["first_picture_seconds"], usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    clview, *millions = sys.argv[1:]
    with tempfile.TemporaryDirectory() as directory:
        model = Path(directory, "ball.ply")
        for index, count in enumerate(["0.01", *millions]):
            # A child inherits its parent's ru_maxrss, so the mesh is generated in a separate process.
            if (child_pid := os.fork()) == 0:
                write_mesh(model, make_displaced_sphere(float(count) * 1e6))
                os._exit(0)
            os.waitpid(child_pid, 0)
            seconds, gigabytes = measure_first_frame(clview, model)
            if index > 0:  # the first run only fills the program cache
                print(f"{count} million triangles: first frame after {seconds:.1f} s, peak {gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
