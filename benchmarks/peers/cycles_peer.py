"""Blender's Cycles, from version 3.4 on. It runs inside Blender, or in a Python that has the bpy package."""

import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

sys.path.append(str(Path(__file__).parent))  # Blender omits the script's directory

from ply import read_ply  # noqa: E402
from worker import Peer, RenderRequest, Stopwatch, serve_requests  # noqa: E402

Z_UP_FROM_Y_UP = Matrix.Rotation(math.pi / 2, 4, "X")
HAS_LAYERED_PRINCIPLED = bpy.app.version >= (4, 0)


class ShaderBuilder:
    """Builds the node graph of one material."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def add_node(self, kind: str, inputs: dict[int | str, Any] | None = None, **attributes: Any) -> Any:
        """Returns the node's outputs. An input is a number, a colour, a map's file or another node's output."""
        node = self.tree.nodes.new("ShaderNode" + kind)
        for name, value in attributes.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            source = self.add_image_node(value, "Non-Color") if isinstance(value, str) else value
            if isinstance(source, bpy.types.NodeSocket):
                self.tree.links.new(source, node.inputs[key])
            else:
                node.inputs[key].default_value = [*source, 1] if isinstance(source, list) else source
        return node.outputs

    def add_image_node(self, path: str, color_space: str) -> Any:
        image = bpy.data.images.load(path, check_existing=True)
        image.colorspace_settings.name = color_space
        return self.add_node("TexImage", image=image)[0]

    def mix_shaders(self, factor: Any, first: Any, second: Any) -> Any:
        return self.add_node("MixShader", {0: factor, 1: first, 2: second})[0]

    def add_principled(self, material: dict[str, Any], color: Any) -> Any:
        normal = self.add_node("NormalMap", {"Color": material["normal_map"]})[0]
        coat = "Coat" if HAS_LAYERED_PRINCIPLED else "Clearcoat"
        inputs: dict[int | str, Any] = {"Base Color": color, "Normal": normal, f"{coat} Roughness": 0}
        inputs |= {"Roughness": material["roughness"], "Metallic": material["metallic"]}
        inputs["Coat Weight" if HAS_LAYERED_PRINCIPLED else coat] = material["clearcoat"]
        if (sheen := material.get("sheen")) and HAS_LAYERED_PRINCIPLED:
            inputs |= {"Sheen Weight": 1, "Sheen Tint": sheen["color"], "Sheen Roughness": sheen["roughness"]}
        elif sheen:
            inputs |= {"Sheen": 1, "Sheen Tint": 1}
        return self.add_node("BsdfPrincipled", inputs)[0]

    def add_thin_glass(self, color: Any) -> Any:
        # The Fresnel node inverts the index on a back face, which is wrong for thin glass.
        ior = self.add_node(
            "MapRange", {0: self.add_node("NewGeometry")["Backfacing"], 3: 1.5, 4: 1 / 1.5}, clamp=False
        )[0]
        mirror = self.add_node("BsdfAnisotropic" if HAS_LAYERED_PRINCIPLED else "BsdfGlossy", {0: [1, 1, 1], 1: 0})[0]
        return self.mix_shaders(
            self.add_node("Fresnel", {0: ior})[0], self.add_node("BsdfTransparent", {0: color})[0], mirror
        )

    def add_surface(self, material: dict[str, Any]) -> Any:
        color = self.add_image_node(material["color_map"], "sRGB") if "color_map" in material else material["color"]
        if material["kind"] == "pane":
            return self.add_thin_glass(color)
        lambert = material["kind"] == "lambert"
        result = self.add_node("BsdfDiffuse", {0: color})[0] if lambert else self.add_principled(material, color)
        if "emission" in material:
            front = self.add_node("Math", {0: 1, 1: self.add_node("NewGeometry")["Backfacing"]}, operation="SUBTRACT")[
                0
            ]
            emission = self.add_node("Emission", {0: material["emission"], 1: front})[0]
            result = self.add_node("AddShader", {0: result, 1: emission})[0]
        if "alpha_map" in material:
            result = self.mix_shaders(material["alpha_map"], self.add_node("BsdfTransparent")[0], result)
        return result


def add_part(part: dict[str, Any]) -> None:
    source, mesh = read_ply(Path(part["mesh"])), bpy.data.meshes.new("part")
    indices, count = source.triangles.ravel(), len(source.triangles)
    mesh.vertices.add(len(source.positions))
    mesh.vertices.foreach_set("co", source.positions.ravel())
    mesh.loops.add(len(indices))
    mesh.loops.foreach_set("vertex_index", indices)
    mesh.polygons.add(count)
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(indices), 3, dtype=np.int32))
    if bpy.app.version < (3, 6):
        mesh.polygons.foreach_set("loop_total", np.full(count, 3, np.int32))
    mesh.polygons.foreach_set("use_smooth", np.full(count, not part["flat"]))
    if source.uvs is not None:
        mesh.uv_layers.new().data.foreach_set("uv", (source.uvs[indices] * [1, -1] + [0, 1]).astype("f4").ravel())
    mesh.update(calc_edges=True)
    if source.normals is not None:
        mesh.validate()
        if bpy.app.version < (4, 1):
            mesh.use_auto_smooth = True
        mesh.normals_split_custom_set_from_vertices(source.normals.tolist())

    material = bpy.data.materials.new("part")
    material.use_nodes = True
    if hasattr(material.cycles, "emission_sampling"):
        material.cycles.emission_sampling = "FRONT"
    tree = material.node_tree
    tree.links.new(ShaderBuilder(tree).add_surface(part["material"]), tree.nodes["Material Output"].inputs[0])
    mesh.materials.append(material)
    instance = bpy.data.objects.new("part", mesh)
    instance.matrix_world = Z_UP_FROM_Y_UP
    bpy.context.scene.collection.objects.link(instance)


def get_preferences() -> Any:
    return bpy.context.preferences.addons["cycles"].preferences


def list_gpus(api: str) -> list[Any]:
    return [device for device in get_preferences().get_devices_for_type(api) if device.type == api]


class Cycles(Peer):
    def __init__(self, scene: dict[str, Any], size: tuple[int, int], on_gpu: bool) -> None:
        super().__init__(scene, size, on_gpu)
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self.version = bpy.app.version_string
        self.blend = bpy.context.scene
        for part in scene["parts"]:
            add_part(part)
        self.add_environment()
        self.add_camera()
        self.make_unbiased()
        self.axes = self.list_search_axes()
        self.built_with: dict[str, Any] = {}

    def add_environment(self) -> None:
        world = self.blend.world = bpy.data.worlds.new("world")
        world.use_nodes = True
        color = world.node_tree.nodes["Background"].inputs[0]
        color.default_value = (0, 0, 0, 1)
        if self.scene["environment"]:
            image = bpy.data.images.load(self.scene["environment"])
            world.node_tree.links.new(ShaderBuilder(world.node_tree).add_node("TexEnvironment", image=image)[0], color)

    def add_camera(self) -> None:
        lens = bpy.data.cameras.new("camera")
        lens.sensor_fit, lens.clip_start, lens.clip_end = "VERTICAL", 1e-3, 1e6
        lens.angle_y = math.radians(self.scene["fov_y_degrees"])
        camera = self.blend.camera = bpy.data.objects.new("camera", lens)
        self.blend.collection.objects.link(camera)
        camera.location = Z_UP_FROM_Y_UP @ Vector(self.scene["eye"])
        forward = Z_UP_FROM_Y_UP @ Vector(self.scene["target"]) - camera.location
        camera.rotation_euler = forward.to_track_quat("-Z", "Y").to_euler()

    def make_unbiased(self) -> None:
        render, cycles = self.blend.render, self.blend.cycles
        render.engine, render.use_persistent_data = "CYCLES", True
        render.resolution_x, render.resolution_y = self.size
        render.use_compositing = render.use_sequencer = False
        render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
        render.image_settings.exr_codec = "NONE"
        indirect = self.scene["bounces"] - 1
        cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = indirect
        cycles.transparent_max_bounces = 64
        cycles.use_denoising = cycles.use_adaptive_sampling = False
        cycles.sample_clamp_indirect = cycles.light_sampling_threshold = cycles.blur_glossy = 0
        cycles.pixel_filter_type = "BOX"

    def choose_gpu(self, api: str) -> None:
        selected = list_gpus(api)[0]
        for device in get_preferences().devices:
            device.use = device.id == selected.id
        get_preferences().compute_device_type, self.blend.cycles.device = api, "GPU"
        self.blend.render.use_persistent_data = False  # drops the session on the other API
        self.blend.render.use_persistent_data = True

    def list_search_axes(self) -> dict[str, list[Any]]:
        """The GPU's API, and attributes of the scene's Cycles settings as far as this build has them."""
        import _cycles

        axes: dict[str, list[Any]] = {}
        if self.on_gpu:
            axes["api"] = [api for api in ("OPTIX", "CUDA", "HIP", "ONEAPI") if list_gpus(api)]
            if not axes["api"]:
                raise RuntimeError("Cycles lists no GPU")
        axes["min_light_bounces"] = [0, 2, 4]
        if hasattr(self.blend.cycles, "use_light_tree"):
            axes["use_light_tree"] = [False, True]
        if _cycles.with_path_guiding and not self.on_gpu:
            axes["use_guiding"] = [False, True]
        if bpy.app.version >= (4, 2):
            axes["sampling_pattern"] = ["TABULATED_SOBOL", "BLUE_NOISE"]
        elif bpy.app.version < (3, 5):
            axes["sampling_pattern"] = ["PROGRESSIVE_MULTI_JITTER", "SOBOL"]
        return axes | {"debug_use_spatial_splits": [False, True]}

    def trace(self, samples: int, seed: int) -> dict[str, float]:
        stopwatch = Stopwatch()
        self.blend.cycles.samples, self.blend.cycles.seed = samples, seed
        self.blend.update_tag()
        bpy.ops.render.render()
        return stopwatch.read()

    def warm_up(self, request: RenderRequest) -> None:
        if request.settings == self.built_with:
            return
        for name, value in request.settings.items():
            if name != "api":
                setattr(self.blend.cycles, name, value)
            elif value != self.built_with.get(name):
                self.choose_gpu(value)
        self.trace(1, 0)
        self.built_with = request.settings

    def render(self, request: RenderRequest) -> tuple[np.ndarray, dict[str, float]]:
        # Blender spends 0.3 s around each large render, which would dominate a GPU's time, so the time of a
        # one-sample render is subtracted.
        overhead = self.trace(1, 0)["seconds"] if self.on_gpu else 0
        stats = self.trace(request.samples, request.seed) | {"samples": request.samples, "overhead_seconds": overhead}
        stats["seconds"] = max(stats["seconds"] - overhead, 0.02)
        pixels = np.empty((self.size[1], self.size[0], 4), np.float32)
        with tempfile.TemporaryDirectory() as directory:  # Python cannot read the render result itself
            bpy.data.images["Render Result"].save_render(f"{directory}/image.exr")
            image = bpy.data.images.load(f"{directory}/image.exr")
            image.pixels.foreach_get(pixels.ravel())
            bpy.data.images.remove(image)
        return pixels[::-1, :, :3], stats


if __name__ == "__main__":
    serve_requests(Cycles)
