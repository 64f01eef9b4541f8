"""Mitsuba 3's path tracer."""

import math
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np
from mitsuba_gltf import register_gltf_material
from worker import Peer, RenderRequest, Settings, Stopwatch, serve_requests


def convert_texture(value: Any, raw: bool = True) -> Any:
    if isinstance(value, str):
        return {"type": "bitmap", "filename": value, "raw": raw}
    return {"type": "rgb", "value": value} if isinstance(value, list) else float(value)


def convert_bsdf(material: dict[str, Any]) -> dict[str, Any]:
    color = convert_texture(material.get("color_map") or material["color"], raw=False)
    if material["kind"] == "pane":
        # Its two faces then reflect what glTF's one does at an index of 1.5.
        return {"type": "thindielectric", "int_ior": 4 / 3, "specular_transmittance": color}
    result: dict[str, Any] = {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": color}}
    if material["kind"] == "principled":
        sheen = material.get("sheen", {"color": [0, 0, 0], "roughness": 1})
        result = {"type": "gltf", "color": color, "coat": convert_texture(material["clearcoat"])}
        result |= {key: convert_texture(material[key]) for key in ("roughness", "metallic", "normal_map")}
        result |= {"sheen_color": sheen["color"], "sheen_roughness": float(sheen["roughness"])}
    if "alpha_map" in material:
        result = {"type": "mask", "opacity": convert_texture(material["alpha_map"]), "bsdf": result}
    return result


def get_batch_sample_count(request: RenderRequest) -> int:
    """The samples of one launch, among the counts that the sampler accepts."""
    requested = max(request.samples / request.settings["batches"], 1)
    if request.settings["sampler"] == "independent":
        return round(requested)
    if request.settings["sampler"] == "ldsampler":
        return 4 ** max(int(math.log(1.5 * requested, 4)), 1)
    return round(math.sqrt(requested)) ** 2


class Mitsuba(Peer):
    def __init__(self, scene: dict[str, Any], size: tuple[int, int], on_gpu: bool) -> None:
        super().__init__(scene, size, on_gpu)
        self.version = str(mi.__version__)
        self.axes = {
            "sampler": ["independent", "multijitter", "ldsampler", "stratified"],
            "roulette_depth": [5, 3, 1, 9],
            "mis_compensation": [False, True] if scene["environment"] else [False],
            "light_weight": [1.0],
            "batches": [1, 4],
            "variant": ["cuda_ad_rgb"] if on_gpu else ["llvm_ad_rgb", "scalar_rgb"],
        }
        if any(part["material"]["kind"] == "principled" for part in scene["parts"]):
            self.axes["variant"] = self.axes["variant"][:1]  # the scalar one would interpret the plug-in
        if scene["environment"] and any("emission" in part["material"] for part in scene["parts"]):
            self.axes["light_weight"] = [0.02, 1.0]
        self.loaded: Any = None
        self.loaded_with: list[Any] = []
        self.compiled: set[str] = set()
        self.load({name: values[0] for name, values in self.axes.items()})

    def load(self, settings: Settings) -> None:
        requested = [settings[key] for key in ("variant", "mis_compensation", "light_weight")]
        if requested == self.loaded_with:
            return
        self.loaded, self.loaded_with, self.compiled = None, requested, set()
        mi.set_variant(settings["variant"])
        register_gltf_material()
        scene: dict[str, Any] = {"type": "scene"}
        for index, part in enumerate(self.scene["parts"]):
            shape = {"type": "ply", "filename": part["mesh"], "face_normals": part["flat"]}
            if radiance := part["material"].get("emission"):
                weight = settings["light_weight"]
                shape["emitter"] = {"type": "area", "radiance": convert_texture(radiance), "sampling_weight": weight}
            scene[f"part{index}"] = shape | {"bsdf": convert_bsdf(part["material"])}
        if self.scene["environment"]:
            scene["sky"] = {
                "type": "envmap",
                "filename": self.scene["environment"],
                "to_world": mi.ScalarTransform4f().rotate([0, 1, 0], 90),
                "mis_compensation": settings["mis_compensation"],
            }
        self.loaded = mi.load_dict(scene)

    def make_sensor(self, request: RenderRequest) -> Any:
        width, height = self.size
        return mi.load_dict(
            {
                "type": "perspective",
                "fov": self.scene["fov_y_degrees"],
                "fov_axis": "y",
                "to_world": mi.ScalarTransform4f().look_at(self.scene["eye"], self.scene["target"], [0, 1, 0]),
                "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
                "sampler": {"type": request.settings["sampler"], "sample_count": get_batch_sample_count(request)},
            }
        )

    def warm_up(self, request: RenderRequest) -> None:
        self.load(request.settings)
        # The sample count is compiled into the kernel, so the warm-up must use the full count.
        kernel = f"{request.settings} {get_batch_sample_count(request)}"
        if kernel not in self.compiled and not request.settings["variant"].startswith("scalar"):
            self.render(request)
            self.compiled.add(kernel)

    def render(self, request: RenderRequest) -> tuple[np.ndarray, dict[str, float]]:
        depths = {"max_depth": self.scene["bounces"] + 1, "rr_depth": request.settings["roulette_depth"]}
        integrator, sensor = mi.load_dict({"type": "path"} | depths), self.make_sensor(request)
        samples = sensor.sampler().sample_count()
        batches = max(round(request.samples / samples), 1)
        stopwatch = Stopwatch()
        images = []
        for batch in range(batches):
            images.append(integrator.render(self.loaded, sensor, seed=64 * request.seed + batch, spp=samples))
            dr.eval(images[-1])
        dr.sync_thread()
        stats = stopwatch.read() | {"samples": samples * batches}
        return np.mean([np.array(image) for image in images], 0), stats


if __name__ == "__main__":
    serve_requests(Mitsuba)
