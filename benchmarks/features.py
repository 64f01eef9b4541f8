"""Times every feature on generated inputs at 0.1, 1 and 10 times a typical size.

    xvfb-run python3 benchmarks/features.py build/clview SCRATCH_DIRECTORY [--only REGEX] [--scales 1 10]

Needs NumPy and ffmpeg. Each cell has the wall-clock seconds, and the CPU seconds in parentheses.
"""

import argparse
import os
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from inputs import format_size, generate_long_kernel, write_input
from monitored_window import MonitoredWindow

Timing = tuple[float, float]
Benchmark = Callable[[float], Timing]

THUMBNAIL_OPTIONS = "--size 64x36 --samples 1"
WINDOW_OPTIONS = "--size 1280x720 --samples 1"
MESHES = ["mesh.obj", "mesh.ply", "text.ply", "mesh.stl", "text.stl", "mesh.glb", "mesh.gltf", "voxels.vox"]
MESHES += ["mesh.fbx", "mesh.dae", "mesh.3mf", "mesh.x3d", "outline.obj"]
SCENES = ["mesh.ply", "points.ply", "parts.obj", "parts.glb", "textured.obj", "lights.obj", "environment.hdr"]
IMAGE_FORMATS = ["png", "jpg", "webp", "ppm", "bmp", "exr", "hdr"]
FILTERS = ["blur", "sharpen", "edges", "morphology", "anaglyph"]
GENERATORS = ["mandelbox", "octree", "mandelbrot", "flame", "reaction-diffusion", "ao", "surface", "sky"]


def expand_command(command: str, scale: float) -> list[str]:
    """Generates each @INPUT file, and substitutes the image size for {size} and the bake size for {map}."""
    for name in re.findall(r"@(\S+)", command):
        if not Path(name).exists():
            write_input(Path(name), scale)
    return [
        "clview",
        *command.replace("@", "").format(size=format_size(scale), map=format_size(scale, 512, 512)).split(),
    ]


def make_command_benchmark(command: str, prepare: Callable[[float], object] = lambda _: None) -> Benchmark:
    def run_benchmark(scale: float) -> Timing:
        prepare(scale)
        arguments, start = expand_command(command, scale), time.monotonic()
        with open("log", "w") as log:
            _, status, usage = os.wait4(subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=log).pid, 0)
        assert status == 0, Path("log").read_text()
        return time.monotonic() - start, usage.ru_utime + usage.ru_stime

    return run_benchmark


def make_first_frame_benchmark(files: str) -> Benchmark:
    def run_benchmark(scale: float) -> Timing:
        arguments, start = expand_command(f"{files} {WINDOW_OPTIONS}", scale), time.monotonic()
        with MonitoredWindow(arguments, Path()) as window:
            window.wait_for_frames(1)
            return time.monotonic() - start, window.get_resource_usage()[0]

    return run_benchmark


def make_reload_benchmark(files: str, name: str, contents: Callable[[float], bytes] | None = None) -> Benchmark:
    def save_file(scale: float) -> None:
        Path("new").write_bytes(contents(scale) if contents else Path(name).read_bytes() + b"\n")
        Path("new").replace(name)

    def run_benchmark(scale: float) -> Timing:
        if contents:
            save_file(scale)
        with MonitoredWindow(expand_command(f"{files} {WINDOW_OPTIONS}", scale), Path()) as window:
            window.wait_for_frames(1, settled=True)
            before = window.get_resource_usage()[0]
            return window.measure_reload_seconds(lambda: save_file(scale)), window.get_resource_usage()[0] - before

    return run_benchmark


def make_films(scale: float) -> None:
    for shard in range(1, 5):
        if not Path(f"{shard}.film").exists():
            make_command_benchmark(f"render --size {{size}} --samples 4 --bounces 0 --shard {shard}/4 -o {shard}.film")(
                scale
            )


def make_benchmarks() -> dict[str, Benchmark]:
    table = {
        "start-up, `--version`": make_command_benchmark("--version"),
        "start-up, `render`": make_command_benchmark(f"render {THUMBNAIL_OPTIONS} -o out.png"),
        "start-up, window": make_first_frame_benchmark(""),
    }
    for name in MESHES:
        table[f"read {name}"] = make_command_benchmark(f"info @{name}")
    for name in SCENES:
        table[f"render {name}"] = make_command_benchmark(f"render @{name} {THUMBNAIL_OPTIONS} -o out.png")
        table[f"window {name}"] = make_first_frame_benchmark(f"@{name}")
    table["render edits.json"] = make_command_benchmark(f"render @edits.json @parts.glb {THUMBNAIL_OPTIONS} -o out.png")
    for kind in IMAGE_FORMATS:
        table[f"read photo.{kind}"] = make_command_benchmark(f"render @photo.{kind} @copy.cl -o -")
    table["window photo.jpg"] = make_first_frame_benchmark("@photo.jpg --kernel blur")
    for output in ["png", "jpg"]:
        table[f"write {output}"] = make_command_benchmark(f"render @photo.bmp @copy.cl -o out.{output}")
    for precision in ["float", "half"]:
        command = f"render @photo.bmp @linear.cl --set render.exr_precision={precision} -o out.exr"
        table[f"write exr, {precision}"] = make_command_benchmark(command)
    for output in ["out.raw", "out%d.png", "out.mp4", "out.mkv", "out.webm", "out.gif"]:
        table[f"video to {output}"] = make_command_benchmark(f"render @clip.mp4 @copy.cl -o {output}")
    for name in FILTERS:
        table[f"gallery {name}"] = make_command_benchmark(f"render @photo.bmp --kernel {name} -o out.jpg")
    for name in GENERATORS:
        table[f"gallery {name}"] = make_command_benchmark(
            f"render --kernel {name} --size {{map}} --samples 1 -o out.jpg"
        )
    table["gallery octree, voxels.vox"] = make_command_benchmark(
        f"render @voxels.vox --kernel octree {THUMBNAIL_OPTIONS} -o out.jpg"
    )
    table["arrays"] = make_command_benchmark("render @saxpy.cl --buffer x=@numbers.npy --save y=out.npy")
    table["trace and denoise"] = make_command_benchmark("render --size {map} --samples 1 -o out.jpg")
    table["bake"] = make_command_benchmark("bake @unwrapped.obj --size {map} --samples 1 -o out.exr")
    for output in ["film", "png"]:
        command = f"merge 1.film 2.film 3.film 4.film --reference -o out.{output}"
        table[f"merge to {output}"] = make_command_benchmark(command, prepare=make_films)
    table["reload mesh.obj"] = make_reload_benchmark("@mesh.obj", "mesh.obj")
    table["reload a texture"] = make_reload_benchmark("@textured.obj", "texture0.jpg")
    table["reload environment.hdr"] = make_reload_benchmark("@environment.hdr", "environment.hdr")
    table["reload photo.jpg"] = make_reload_benchmark("@photo.jpg --kernel blur", "photo.jpg")
    table["reload a kernel"] = make_reload_benchmark(
        "edited.cl", "edited.cl", lambda scale: generate_long_kernel(round(100 * scale)).encode()
    )
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clview", type=Path)
    parser.add_argument("scratch", type=Path, help="caches the inputs between runs: about 6 GB")
    parser.add_argument("--only", default="", metavar="REGEX", help="run only the benchmarks that match")
    parser.add_argument("--scales", nargs="+", type=float, default=[0.1, 1, 10])
    options = parser.parse_args()
    scratch = options.scratch.resolve()
    os.environ["PATH"] = f"{options.clview.resolve().parent}:{os.environ['PATH']}"
    os.environ["XDG_CONFIG_HOME"] = str(scratch)

    print("| Feature |", " | ".join(f"{scale:g}×" for scale in options.scales), "|")
    for name, benchmark in make_benchmarks().items():
        if not re.search(options.only, name):
            continue
        timings = []
        for scale in [0.1, *options.scales]:  # the first run only fills the program cache
            (scratch / f"{scale:g}").mkdir(parents=True, exist_ok=True)
            os.chdir(scratch / f"{scale:g}")
            timings.append(benchmark(scale))
        print(f"| {name} |", " | ".join(f"{wall:.2f} ({cpu:.2f})" for wall, cpu in timings[1:]), "|", flush=True)


if __name__ == "__main__":
    main()
