"""Measures batches, shards and several devices.

python3 benchmarks/jobs.py build/clview SCRATCH_DIRECTORY batch [OPTION...]         500 meshes, and a process for each
python3 benchmarks/jobs.py build/clview SCRATCH_DIRECTORY overhead MODEL [OPTION...]  the fixed cost of a shard
python3 benchmarks/jobs.py build/clview SCRATCH_DIRECTORY error MODEL [OPTION...]     merged shards, and --noise
python3 benchmarks/jobs.py build/clview SCRATCH_DIRECTORY devices MODEL [OPTION...]   --device all against each alone
"""

import json
import math
import statistics
import struct
import subprocess
import sys
import time
from array import array
from pathlib import Path

CLVIEW, SCRATCH = sys.argv[1], Path(sys.argv[2])
MESH_COUNT = 500


def run_clview(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([CLVIEW, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def run_render(output: str, *arguments: object) -> dict:
    seconds = run_clview("render", *arguments, "-o", SCRATCH / output, "--stats", SCRATCH / "stats.json")
    return json.loads((SCRATCH / "stats.json").read_text()) | {"process_seconds": seconds}


def encode_torus_ply(side: int, lobes: int) -> bytes:
    angles = [2 * math.pi * i / side for i in range(side)]
    positions, faces = array("f"), []
    for i, major_angle in enumerate(angles):
        tube, row = 0.3 + 0.1 * math.sin(lobes * major_angle), (i + 1) % side
        for j, minor_angle in enumerate(angles):
            radius, column = 1 + tube * math.cos(minor_angle), (j + 1) % side
            positions.extend(
                (radius * math.cos(major_angle), tube * math.sin(minor_angle), radius * math.sin(major_angle))
            )
            faces.append(struct.pack("<B4i", 4, i * side + j, i * side + column, row * side + column, row * side + j))
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {side * side}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {side * side}\nproperty list uchar int vertex_indices\nend_header\n"
    return header.encode() + positions.tobytes() + b"".join(faces)


def benchmark_batch(options: list[str]) -> None:
    shapes = [encode_torus_ply(round(22 * 10 ** (i / 19)), i % 7 + 2) for i in range(20)]  # 1,000 to 100,000 triangles
    files = [SCRATCH / f"mesh{i}.ply" for i in range(MESH_COUNT)]
    for i, file in enumerate(files):
        file.write_bytes(shapes[7 * i % len(shapes)])
    options = ["--orbit", "30,25", "--size", "256x256", "--samples", "16", *options]
    run_clview("render", files[0], *options, "-o", SCRATCH / "one.png")
    single_process_seconds = statistics.mean(
        run_clview("render", file, *options, "-o", SCRATCH / "one.png") for file in files[:20:2]
    )
    start = time.perf_counter()
    command = [CLVIEW, "render", "--each", *map(str, files), *options, "-o", f"{SCRATCH}/out/{{name}}.png"]
    lines = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    seconds = time.perf_counter() - start
    tracing, waiting = (sum(line[key] for line in lines) for key in ("render_seconds", "wait_seconds"))
    print(f"{len(lines)} meshes in {seconds:.1f} s: {tracing:.1f} s tracing, {waiting:.1f} s waiting for loads")
    print(
        f"{1000 * seconds / MESH_COUNT:.0f} ms per mesh, "
        f"against {1000 * single_process_seconds:.0f} ms with one process per mesh"
    )


def benchmark_shard_overhead(job_arguments: list[str]) -> None:
    films = [SCRATCH / f"{i}.film" for i in range(1, 6)]
    runs = [run_render(film.name, *job_arguments, "--samples", 5, "--shard", f"{film.stem}/5") for film in films]
    print(f"shard: {statistics.median(r['process_seconds'] - r['render_seconds'] for r in runs):.2f} s beside tracing")
    one, five = (run_clview("merge", *films[:count], "-o", SCRATCH / "sum.film") for count in (1, 5))
    print(f"merge: {(five - one) / 4:.3f} s for each film of {films[0].stat().st_size / 1e6:.0f} MB")
    for film in films:
        film.unlink()


def read_film_means(name: str) -> list[float]:
    _, line, rest = (SCRATCH / name).read_bytes().split(b"\n", 2)
    header = json.loads(line)
    sums = array("f", rest[: 16 * header["width"] * header["height"]])
    return [value / sums[i | 3] for i, value in enumerate(sums) if i % 4 != 3]


def benchmark_merge_error(job_arguments: list[str]) -> None:
    def compute_squared_error(name: str) -> float:
        return statistics.fmean(
            (a - r) ** 2 / (r * r + epsilon) for a, r in zip(read_film_means(name), reference, strict=True)
        )

    def compute_merged_error(shards: int, seed: int) -> float:
        for shard in range(1, shards + 1):
            run_render("{shard}.film", *job_arguments, "--samples", 256, "--seed", seed, "--shard", f"{shard}/{shards}")
        run_clview("merge", *(SCRATCH / f"{i}.film" for i in range(1, shards + 1)), "-o", SCRATCH / "sum.film")
        return compute_squared_error("sum.film")

    run_render("reference.film", *job_arguments, "--samples", 8192, "--seed", 99)
    reference = read_film_means("reference.film")
    epsilon = (0.1 * statistics.fmean(reference)) ** 2
    errors = {
        shards: statistics.median(compute_merged_error(shards, seed) for seed in range(3)) for shards in (1, 2, 4, 16)
    }
    for shards, value in errors.items():
        print(f"{shards:2} shards: mean squared error {value:.3g}, {value / errors[1]:.2f} of the single render's")
    stats = run_render("noise.film", *job_arguments, "--noise", math.sqrt(errors[1]))
    true_noise = math.sqrt(compute_squared_error("noise.film"))
    print(f"--noise: {stats['samples']} samples, estimated {stats['noise']:.4f}, true {true_noise:.4f}")


def benchmark_devices(job_arguments: list[str]) -> None:
    listed = json.loads(subprocess.check_output([CLVIEW, "devices", "--json"]))
    rates = []
    for device in [*range(len(listed)), "all"]:
        run_render("warm.exr", *job_arguments, "--device", device, "--samples", 1)
        stats = run_render("image.exr", *job_arguments, "--device", device)
        rates.append(stats["samples"] / stats["render_seconds"])
        print(f"{device}: {rates[-1]:.1f} samples per pixel per second", stats.get("devices", stats["device"]))
    print(f"all: {100 * rates[-1] / sum(rates[:-1]):.0f}% of the sum")


if __name__ == "__main__":
    SCRATCH.mkdir(parents=True, exist_ok=True)
    {
        "batch": benchmark_batch,
        "overhead": benchmark_shard_overhead,
        "error": benchmark_merge_error,
        "devices": benchmark_devices,
    }[sys.argv[3]](sys.argv[4:])
