"""Bakes one scene with clview and with Cycles, and prints their times, their noise and their RMS difference.

blender -b --factory-startup -P benchmarks/bake_against_cycles.py -- build/clview SCRATCH_DIRECTORY [SIZE SAMPLES]

The scene is a smooth, subdivided monkey on a floor beside a red wall, under a white environment and an area light.
Noise is the RMS difference of two seeds divided by sqrt(2). Two unbiased maps differ by sqrt(noise_a^2 + noise_b^2).
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np

BOUNCES = 4
CYCLES_MODES: dict[str, dict[str, object]] = {
    "ao": {"type": "AO"},
    "lightmap": {"type": "DIFFUSE", "pass_filter": {"DIRECT", "INDIRECT"}},
    "full": {"type": "COMBINED"},
}
COLORS = {"grey": (0.6, 0.6, 0.6), "red": (0.7, 0.1, 0.1)}
LIGHT_RADIANCE = 12.0


def add_material(name: str) -> None:
    material = bpy.data.materials.get(name) or bpy.data.materials.new(name)
    material.use_nodes = True
    nodes = material.node_tree.nodes
    shader = nodes.new("ShaderNodeBsdfDiffuse" if name in COLORS else "ShaderNodeEmission")
    shader.inputs[0].default_value = (*COLORS.get(name, (LIGHT_RADIANCE,) * 3), 1)
    material.node_tree.links.new(shader.outputs[0], nodes["Material Output"].inputs[0])
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = bpy.data.images["map"]
    bpy.context.object.data.materials.append(material)


def make_scene(directory: Path, size: int) -> Path:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.data.images.new("map", size, size, float_buffer=True)
    bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 1.05))
    bpy.ops.object.subdivision_set(level=3)
    bpy.ops.object.convert(target="MESH")
    bpy.ops.object.shade_smooth()
    add_material("grey")
    bpy.ops.mesh.primitive_plane_add(size=5)
    add_material("grey")
    bpy.ops.mesh.primitive_plane_add(size=3, location=(-2, 0, 1.5), rotation=(0, np.pi / 2, 0))
    add_material("red")
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.join()
    baked = bpy.context.object
    baked.name = baked.data.name = "baked"
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(island_margin=0.01)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.mesh.primitive_cube_add(size=0.6, location=(1.5, -1.5, 3))
    add_material("light")

    model = directory / "scene.obj"
    bpy.ops.wm.obj_export(filepath=str(model))
    lines = [f"newmtl {name}\nKd {r} {g} {b}\nKs 0 0 0\n" for name, (r, g, b) in COLORS.items()]
    lines.append(f"newmtl light\nKd 0 0 0\nKs 0 0 0\nKe {LIGHT_RADIANCE} {LIGHT_RADIANCE} {LIGHT_RADIANCE}\n")
    model.with_suffix(".mtl").write_text("".join(lines))
    bpy.ops.object.select_all(action="DESELECT")
    baked.select_set(True)
    bpy.context.view_layer.objects.active = baked

    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = (1, 1, 1)
    scene.world.light_settings.distance = 1000
    scene.cycles.max_bounces = scene.cycles.diffuse_bounces = BOUNCES - 1
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.cycles.sample_clamp_indirect = 0
    return model


def get_pixels(image: bpy.types.Image) -> np.ndarray:
    return np.array(image.pixels[:]).reshape(-1, 4)


def bake_with_cycles(mode: str, samples: int, seed: int) -> tuple[np.ndarray, float]:
    bpy.context.scene.cycles.samples, bpy.context.scene.cycles.seed = samples, seed
    start = time.perf_counter()
    bpy.ops.object.bake(margin=0, use_clear=True, **CYCLES_MODES[mode])
    return get_pixels(bpy.data.images["map"]), time.perf_counter() - start


def bake_with_clview(command: list[str], output: Path, seed: int) -> tuple[np.ndarray, float]:
    start = time.perf_counter()
    subprocess.run([*command, "--seed", str(seed), "-o", output], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    return get_pixels(bpy.data.images.load(str(output))), seconds


def compute_rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(values**2)))


def main() -> None:
    clview, work_directory, *numbers = sys.argv[sys.argv.index("--") + 1 :]
    size, samples = map(int, numbers or (512, 64))
    directory = Path(work_directory).resolve()
    directory.mkdir(parents=True, exist_ok=True)
    model = make_scene(directory, size)
    for mode in CYCLES_MODES:
        options = f"--object baked --mode {mode} --size {size}x{size} --samples {samples} --bounces {BOUNCES}"
        command = [clview, "bake", str(model), "--env", "1,1,1", "--padding", "0", *options.split()]
        clview_results = [bake_with_clview(command, directory / f"{mode}-{seed}.exr", seed) for seed in (1, 2)]
        cycles_results = [bake_with_cycles(mode, samples, seed) for seed in (1, 2)]
        # Cycles fills only the texels whose centres are covered.
        covered = (clview_results[0][0][:, 3] > 0) & (cycles_results[0][0][:, :3].sum(axis=1) > 0)
        a, b, c, d = (pixels[covered, :3] for pixels, _ in clview_results + cycles_results)
        metrics = {
            "clview_seconds": min(seconds for _, seconds in clview_results),
            "cycles_seconds": min(seconds for _, seconds in cycles_results),
            "clview_noise": compute_rms(a - b) / np.sqrt(2),
            "cycles_noise": compute_rms(c - d) / np.sqrt(2),
            "difference": compute_rms(a - c),
            "ratio_of_means": (a + b).mean() / (c + d).mean(),
        }
        print(mode, json.dumps({name: round(value, 4) for name, value in metrics.items()}))


if __name__ == "__main__":
    main()
