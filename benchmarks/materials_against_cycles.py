"""Renders a row of spheres with clview and with the nearest closures of Blender's Cycles, and compares each pair.

blender -b --factory-startup -P benchmarks/materials_against_cycles.py -- build/clview SCRATCH_DIRECTORY

Writes materials.png to that directory, with clview's row on top.
"""

import json
import math
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

vars(np)["bool"] = bool  # Blender 3.4's glTF importer predates NumPy 1.24

PIXELS, SAMPLES, BOUNCES, SPACING = 40, 256, 24, 2.4
Node = Any  # a bpy.types.ShaderNode
MakeNode = Callable[..., Node]


def make_gltf_material(
    color: tuple[float, ...], metallic: float, roughness: float, **extensions: Any
) -> dict[str, Any]:
    factors = {"baseColorFactor": [*color, 1], "metallicFactor": metallic, "roughnessFactor": roughness}
    return {"pbrMetallicRoughness": factors, "extensions": {f"KHR_materials_{k}": v for k, v in extensions.items()}}


def make_gltf_glass(roughness: float, **volume: Any) -> dict[str, Any]:
    return make_gltf_material(WHITE, 0, roughness, transmission={"transmissionFactor": 1}, volume=volume)


def make_glossy(node: MakeNode, roughness: float) -> Node:
    return node("BsdfGlossy", {"Color": (*WHITE, 1), "Roughness": roughness}, distribution="MULTI_GGX")


def make_glass(node: MakeNode, roughness: float) -> Node:
    """Single scattering: the MULTI_GGX glass of Cycles 3.4 is several times darker than this, its own GGX."""
    return node("BsdfGlass", {"Color": (*WHITE, 1), "Roughness": roughness, "IOR": 1.5}, distribution="GGX")


def add_clearcoat(node: MakeNode, base: Node) -> Node:
    """Cycles inverts the IOR on back faces, which is wrong for a thin surface, so this undoes it."""
    ior = node("MapRange", {0: node("NewGeometry", {}).outputs["Backfacing"], "To Min": 1.5, "To Max": 1 / 1.5})
    return node("MixShader", {0: node("Fresnel", {"IOR": ior}), 1: base, 2: make_glossy(node, 0)})


def make_anisotropic(node: MakeNode) -> Node:
    alpha_x, alpha_y = 0.04 + 0.96 * 0.6**2, 0.04
    inputs = {
        "Color": (*WHITE, 1),
        "Roughness": (alpha_x * alpha_y) ** 0.25,
        "Anisotropy": math.sqrt(alpha_y / alpha_x) - 1,
    }
    tangent = node("Tangent", {}, direction_type="UV_MAP")
    return node("BsdfAnisotropic", {**inputs, "Tangent": tangent}, distribution="MULTI_GGX")


def make_normal_mapped(node: MakeNode) -> Node:
    return node("BsdfGlossy", {"Color": (*WHITE, 1), "Roughness": 0.3, "Normal": node("NormalMap", {"Color": TILT})})


WHITE, RED, TILT = (1.0, 1.0, 1.0), (0.7, 0.1, 0.05), (148 / 255, 153 / 255, 251 / 255, 1)
BLUE = {"attenuationColor": [math.exp(-0.8), math.exp(-0.3), 1], "attenuationDistance": 1}
CASES: dict[str, tuple[dict[str, Any], Callable[[MakeNode], list[Node]]]] = {
    "Lambert": (
        make_gltf_material(RED, 0, 1, specular={"specularFactor": 0}),
        lambda node: [node("BsdfDiffuse", {"Color": (*RED, 1)})],
    ),
    "smooth plastic": (
        make_gltf_material(RED, 0, 0),
        lambda node: [add_clearcoat(node, node("BsdfDiffuse", {"Color": (*RED, 1)}))],
    ),
    "metal, roughness 0.3": (make_gltf_material(WHITE, 1, 0.3), lambda node: [make_glossy(node, 0.3)]),
    "metal, roughness 0.8": (make_gltf_material(WHITE, 1, 0.8), lambda node: [make_glossy(node, 0.8)]),
    "normal-mapped metal": (
        {**make_gltf_material(WHITE, 1, 0.3), "normalTexture": {"index": 0}},
        lambda node: [make_normal_mapped(node)],
    ),
    "brushed metal": (
        make_gltf_material(WHITE, 1, 0.2, anisotropy={"anisotropyStrength": 0.6}),
        lambda node: [make_anisotropic(node)],
    ),
    "clear coat on metal": (
        make_gltf_material(WHITE, 1, 0.5, clearcoat={"clearcoatFactor": 1}),
        lambda node: [add_clearcoat(node, make_glossy(node, 0.5))],
    ),
    "thin glass": (make_gltf_glass(0), lambda node: [add_clearcoat(node, node("BsdfTransparent", {}))]),
    "blue glass": (
        make_gltf_glass(0, thicknessFactor=1, **BLUE),
        lambda node: [make_glass(node, 0), node("VolumeAbsorption", {"Color": (0.2, 0.7, 1, 1)})],
    ),
    "glass, roughness 0.25": (make_gltf_glass(0.25, thicknessFactor=1), lambda node: [make_glass(node, 0.25)]),
}


def write_spheres(directory: Path) -> Path:
    rows, columns = 48, 96
    u, v = np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    ring = np.sin(np.pi * v)
    points = np.stack([-ring * np.sin(2 * np.pi * u), np.cos(np.pi * v), -ring * np.cos(2 * np.pi * u)], -1)
    vertex = np.arange(u.size).reshape(u.shape)[:-1, :-1].ravel()
    below = vertex + columns + 1
    indices = np.stack([vertex, below, vertex + 1, vertex + 1, below, below + 1], -1)
    arrays = [("VEC3", 5126, points.astype("<f4")), ("VEC2", 5126, np.stack([u, v], -1).astype("<f4"))]
    arrays.append(("SCALAR", 5125, indices.astype("<u4").reshape(-1, 1)))
    for index, (_, _, array) in enumerate(arrays):
        (directory / f"{index}.bin").write_bytes(array.tobytes())
    (directory / "tilt.ppm").write_text("P3 1 1 255 148 153 251\n")
    primitive = {"attributes": {"POSITION": 0, "NORMAL": 0, "TEXCOORD_0": 1}, "indices": 2}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": f"{i}.bin", "byteLength": array.nbytes} for i, (_, _, array) in enumerate(arrays)],
        "bufferViews": [{"buffer": i, "byteLength": array.nbytes} for i, (_, _, array) in enumerate(arrays)],
        "accessors": [
            {"bufferView": i, "type": kind, "componentType": number, "count": array.size // array.shape[-1]}
            for i, (kind, number, array) in enumerate(arrays)
        ],
        "images": [{"uri": "tilt.ppm"}],
        "textures": [{"source": 0}],
        "materials": [{"name": name, **material} for name, (material, _) in CASES.items()],
        "meshes": [{"primitives": [{**primitive, "material": i}]} for i in range(len(CASES))],
        "nodes": [{"mesh": i, "translation": [SPACING * (i + 0.5 - len(CASES) / 2), 0, 0]} for i in range(len(CASES))],
        "scenes": [{"nodes": list(range(len(CASES)))}],
    }
    (directory / "spheres.gltf").write_text(json.dumps(document))
    return directory / "spheres.gltf"


def write_environment_map(path: Path) -> Path:
    """Three broad coloured lights, so that few samples leave little noise."""
    u, v = np.meshgrid(np.linspace(0, 1, 128), np.linspace(0, 1, 64))
    lights = [np.exp(-((u - x) ** 2 * 4 + (v - y) ** 2) / 0.015) for x, y in ((0.65, 0.7), (0.85, 0.55), (0.3, 0.6))]
    colors = np.stack(lights, -1) @ np.array([[8, 7, 6], [1, 2, 4], [3, 2, 1]]) + 0.3 * v[..., None]
    image = bpy.data.images.new("environment", 128, 64, float_buffer=True)
    image.pixels = np.dstack([colors, np.ones_like(u)]).ravel()
    image.filepath_raw, image.file_format = str(path), "OPEN_EXR"
    image.save()
    return path


def create_node_factory(tree: bpy.types.NodeTree) -> MakeNode:
    def node(kind: str, inputs: dict[str | int, Any], **properties: str) -> Node:
        new_node = tree.nodes.new("ShaderNode" + kind)
        for name, value in properties.items():
            setattr(new_node, name, value)
        for socket, value in inputs.items():
            source = value.outputs[0] if isinstance(value, bpy.types.Node) else value
            if isinstance(source, bpy.types.NodeSocket):
                tree.links.new(source, new_node.inputs[socket])
            else:
                new_node.inputs[socket].default_value = value
        return new_node

    tree.nodes.clear()
    return node


def render_with_cycles(model: Path, environment_map: Path, out: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(model), import_pack_images=False)
    for name, (_, closures) in CASES.items():
        node = create_node_factory(bpy.data.materials[name].node_tree)
        node("OutputMaterial", dict(enumerate(closures(node))))
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("world")
    scene.world.use_nodes = True
    node = create_node_factory(scene.world.node_tree)
    environment = node("TexEnvironment", {}, image=bpy.data.images.load(str(environment_map)))
    node("OutputWorld", {0: node("Background", {0: environment})})

    bpy.ops.object.camera_add(location=(0, -10, 0), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", SPACING * len(CASES)
    scene.render.engine, scene.render.filepath = "CYCLES", str(out)
    scene.render.resolution_x, scene.render.resolution_y = PIXELS * len(CASES), PIXELS
    scene.render.image_settings.file_format = "OPEN_EXR"
    cycles = scene.cycles
    cycles.samples, cycles.pixel_filter_type = SAMPLES, "BOX"
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = BOUNCES
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = cycles.light_sampling_threshold = cycles.blur_glossy = 0
    bpy.ops.render.render(write_still=True)


def read_exr(path: Path) -> np.ndarray:
    return np.array(bpy.data.images.load(str(path)).pixels).reshape(PIXELS, -1, 4)


def main() -> None:
    clview, directory = (Path(argument).resolve() for argument in sys.argv[sys.argv.index("--") + 1 :])
    directory.mkdir(parents=True, exist_ok=True)
    model, environment_map = write_spheres(directory), write_environment_map(directory / "environment.exr")
    options = f"--reference --filter box --size {PIXELS * len(CASES)}x{PIXELS} --samples {SAMPLES} --bounces {BOUNCES}"
    fov = 2 * math.degrees(math.atan(SPACING / 20))
    view = f"--eye 0,0,10 --target 0,0,0 --fov {fov} --set camera.orthographic=true"
    command = [
        clview,
        "render",
        model,
        "--env",
        environment_map,
        "-o",
        directory / "clview.exr",
        *options.split(),
        *view.split(),
    ]
    subprocess.run(list(map(str, command)), check=True)
    render_with_cycles(model, environment_map, directory / "cycles.exr")

    clview_image, cycles_image = read_exr(directory / "clview.exr"), read_exr(directory / "cycles.exr")
    offsets = (np.arange(PIXELS) + 0.5 - PIXELS / 2) * SPACING / PIXELS
    disc = np.hypot(*np.meshgrid(offsets, offsets)) < 1
    print("| Material | Mean against Cycles | Difference of 4x4-pixel blocks |")
    for name, *pair in zip(
        CASES, np.hsplit(clview_image, len(CASES)), np.hsplit(cycles_image, len(CASES)), strict=True
    ):
        a, b = ((tile[..., :3].sum(-1) * disc).reshape(PIXELS // 4, 4, -1, 4).sum((1, 3)) for tile in pair)
        print(f"| {name} | {a.sum() / b.sum() - 1:+.1%} | {np.abs(a - b).sum() / b.sum():.1%} |")
    comparison = bpy.data.images.new("both", clview_image.shape[1], 2 * PIXELS, float_buffer=True)
    comparison.pixels = np.concatenate([cycles_image, clview_image]).ravel()
    bpy.context.scene.render.image_settings.file_format = "PNG"
    comparison.save_render(str(directory / "materials.png"))


main()
