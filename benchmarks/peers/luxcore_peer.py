"""LuxCoreRender's path tracer: PATHOCL on a GPU, through CUDA or OpenCL, and PATHCPU otherwise."""

import os
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyluxcore as lux
from export import linear_from_srgb
from PIL import Image
from worker import Peer, RenderRequest, Stopwatch, serve_requests

# Columns of the map's frame, which has Z up and the other handedness.
WORLD_FROM_ENVIRONMENT = [-1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1]


def make_properties(values: dict[str, Any]) -> Any:
    def format_value(value: Any) -> str:
        return " ".join(map(str, value)) if isinstance(value, list | tuple) else f'"{value}"'

    result = lux.Properties()
    result.SetFromString("\n".join(f"{key} = {format_value(value)}" for key, value in values.items()))
    return result


def add_prefix(prefix: str, values: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{key}": value for key, value in values.items()}


class LuxCore(Peer):
    def __init__(self, scene: dict[str, Any], size: tuple[int, int], on_gpu: bool) -> None:
        super().__init__(scene, size, on_gpu)
        lux.Init()
        self.version = lux.Version()
        self.axes = {"api": ["optix", "cuda", "opencl"], "tasks": [1 << 21, 1 << 19, 1 << 23]} if on_gpu else {}
        self.axes |= {"roulette_depth": [3, 1, 5], "sampler": ["SOBOL", "RANDOM"]}
        if scene["environment"] and any("emission" in part["material"] for part in scene["parts"]):
            self.axes["light_strategy"] = ["POWER", "LOG_POWER"]
        self.textures: dict[str, Any] = {}
        described = self.describe_scene()
        self.loaded = lux.Scene()
        self.loaded.Parse(make_properties(self.textures | described))

    def add_texture(self, value: Any, srgb: bool = False) -> Any:
        if not isinstance(value, str):
            return value
        path = Path(value)
        if srgb:  # LuxCore decodes with a plain power
            table = np.rint(255 * linear_from_srgb(np.arange(256) / 255)).astype(int).tolist()
            path = path.with_stem(path.stem + "-linear")
            if not path.exists():
                Image.open(value).point(table * 3).save(path, compress_level=1)
        self.textures |= add_prefix(f"scene.textures.{path.stem}", {"type": "imagemap", "file": path, "gamma": 1})
        return path.stem

    def convert_material(self, material: dict[str, Any]) -> dict[str, Any]:
        color = self.add_texture(material.get("color_map") or material["color"], srgb=True)
        result: dict[str, Any] = {"type": "matte", "kd": color}
        if material["kind"] == "pane":
            result = {"type": "archglass", "kt": color, "interiorior": 1.5, "exteriorior": 1}
        elif material["kind"] == "principled":
            result = {"type": "disney", "basecolor": color, "specular": 0.5, "clearcoatgloss": 1}
            result |= {key: self.add_texture(material[key]) for key in ("roughness", "metallic", "clearcoat")}
            result |= {"normaltex": self.add_texture(material["normal_map"]), "sheen": int("sheen" in material)}
            result["sheentint"] = 1
        if "alpha_map" in material:
            result["transparency"] = self.add_texture(material["alpha_map"])
        if "emission" in material:
            result["emission"] = material["emission"]
        return result

    def describe_scene(self) -> dict[str, Any]:
        aspect, row = self.size[0] / self.size[1], 2 / self.size[1]
        window = [-aspect, aspect, -1 - row, 1 - row]  # LuxCore's film lies one row off its camera
        camera = {"lookat.orig": self.scene["eye"], "lookat.target": self.scene["target"], "up": [0, 1, 0]}
        camera |= {"fieldofview": self.scene["fov_y_degrees"], "screenwindow": window}
        result = add_prefix("scene.camera", camera)
        for index, part in enumerate(self.scene["parts"]):
            result |= add_prefix(f"scene.materials.material{index}", self.convert_material(part["material"]))
            result |= add_prefix(f"scene.objects.part{index}", {"ply": part["mesh"], "material": f"material{index}"})
        if self.scene["environment"]:
            environment = {
                "type": "infinite",
                "file": self.scene["environment"],
                "gamma": 1,
                "transformation": WORLD_FROM_ENVIRONMENT,
            }
            result |= add_prefix("scene.lights.sky", environment)
        return result

    def make_configuration(self, request: RenderRequest) -> dict[str, Any]:
        settings = request.settings
        result = {
            "renderengine.type": "PATHOCL" if self.on_gpu else "PATHCPU",
            "renderengine.seed": request.seed + 1,
            "film.width": self.size[0],
            "film.height": self.size[1],
            "film.filter.type": "NONE",
            "film.hw.enable": 0,
            "film.imagepipelines.0.0.type": "NOP",
            "sampler.type": settings["sampler"],
            "sampler.sobol.adaptive.strength": 0,
            "sampler.random.adaptive.strength": 0,
            "lightstrategy.type": settings.get("light_strategy", "LOG_POWER"),
            "path.russianroulette.depth": settings["roulette_depth"],
            "native.threads.count": len(os.sched_getaffinity(0)),
        }
        result |= {f"path.pathdepth.{kind}": self.scene["bounces"] + 1 for kind in ("total", "diffuse", "glossy")}
        result["path.pathdepth.specular"] = self.scene["bounces"] + 1
        if self.on_gpu:
            kinds = [device[1] for device in lux.GetOpenCLDeviceList()]
            device_type = "OPENCL_GPU" if settings["api"] == "opencl" else "CUDA_GPU"
            if device_type not in kinds:
                raise RuntimeError(f"LuxCore lists no {device_type} device, only {kinds}")
            result["opencl.devices.select"] = "".join(
                str(int(i == kinds.index(device_type))) for i in range(len(kinds))
            )
            result |= {"opencl.native.threads.count": 0, "opencl.task.count": settings["tasks"]}
            if settings["api"] == "cuda":
                result["cuda.optix.devices.select"] = "0" * kinds.count(device_type)
        return result

    def warm_up(self, request: RenderRequest) -> None:
        """Every session builds its BVH and kernels in Start, before the clock runs."""

    def render(self, request: RenderRequest) -> tuple[np.ndarray, dict[str, float]]:
        configuration = lux.RenderConfig(make_properties(self.make_configuration(request)), self.loaded)
        session = lux.RenderSession(configuration)
        starting = Stopwatch()
        session.Start()
        start_seconds, stopwatch = starting.read()["seconds"], Stopwatch()
        while stopwatch.read()["seconds" if self.on_gpu else "core_seconds"] < request.seconds:
            time.sleep(0.005)
        session.Stop()  # waits for the work in flight, and gathers the film
        stats = stopwatch.read()
        film = session.GetFilm()
        image = np.zeros((self.size[1], self.size[0], 3), np.float32)
        film.GetOutputFloat(lux.FilmOutputType.RGB, image)
        samples = film.GetStats().Get("stats.film.total.samplecount").GetFloat() / (self.size[0] * self.size[1])
        extra_stats = {
            "samples": samples,
            "start_seconds": start_seconds,
            "stop_seconds": stats["seconds"] - request.seconds,
        }
        return image[::-1], stats | extra_stats


if __name__ == "__main__":
    serve_requests(LuxCore)
