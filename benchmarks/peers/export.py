"""Exports a case as one PLY per material, plain textures and a JSON file, to avoid differences between importers.

The readers cover what the cases use, and no more. A material is a dictionary:

    kind                  "lambert", "principled" or "pane" (thin glass)
    color, color_map      one of the two; maps are file names, and colour maps are sRGB
    emission, alpha_map   optional
    roughness, metallic, clearcoat   of a principled material: a number or a map
    normal_map, sheen     likewise, and optional
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from cases import BOUNCES, Case
from PIL import Image
from ply import Mesh, read_ply, write_ply

Material = dict[str, Any]
Part = tuple[Mesh, Material]


def linear_from_srgb(values: np.ndarray) -> np.ndarray:
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def save_channel(image: Path, channel: str, directory: Path) -> str:
    path = directory / f"{image.stem}-{channel}.png"
    Image.open(image).convert("RGBA").getchannel(channel).save(path, compress_level=1)
    return str(path)


def save_color(image: Path, directory: Path, factor: float = 1) -> str:
    """Drops the alpha channel and bakes the factor in."""
    linear = linear_from_srgb(np.arange(256) / 255) * factor
    table = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    path = directory / f"{image.stem}-color.png"
    Image.open(image).convert("RGB").point(np.rint(255 * table).astype(int).tolist() * 3).save(path, compress_level=1)
    return str(path)


def read_statements(path: Path) -> list[list[str]]:
    return [tokens for line in path.read_text().splitlines() if (tokens := line.partition("#")[0].split())]


def read_mtl(path: Path, directory: Path) -> dict[str, Material]:
    materials: dict[str, Material] = {}
    for keyword, *tokens in read_statements(path):
        if keyword == "newmtl":
            material = materials[tokens[0]] = {"kind": "lambert"}
        elif keyword == "Kd":
            material["color"] = [float(token) for token in tokens]
        elif keyword == "Ke" and any(float(token) for token in tokens):
            material["emission"] = [float(token) for token in tokens]
        elif keyword == "map_Kd":
            material["color_map"] = save_color(path.parent / tokens[0], directory)
        elif keyword == "map_d":
            material["alpha_map"] = save_channel(path.parent / tokens[0], "A", directory)
    return materials


def read_obj(path: Path, directory: Path) -> list[Part]:
    values: dict[str, list[list[str]]] = {"v": [], "vt": [], "vn": []}
    face_vertices: dict[str, list[list[int]]] = defaultdict(list)  # by material: position, then UV and normal if any
    for keyword, *tokens in read_statements(path):
        if keyword in values:
            values[keyword].append(tokens)
        elif keyword == "mtllib":
            materials = read_mtl(path.parent / tokens[0], directory)
        elif keyword == "usemtl":
            current = face_vertices[tokens[0]]
        elif keyword == "f":
            face = [[int(index) for index in token.split("/")] for token in tokens]
            face = [[vertex[0] + len(values["v"]) + 1] if vertex[0] < 0 else vertex for vertex in face]
            for i in range(2, len(face)):
                current += [face[0], face[i - 1], face[i]]
    positions, uvs, normals = (np.array(rows, np.float32) for rows in values.values())
    parts = []
    for name, listed in face_vertices.items():
        faces = np.array(listed).reshape(len(listed) // 3, 3, -1) - 1
        # The Cornell box lists two faces twice, and in Cycles such duplicates shadow each other.
        faces = faces[np.unique(np.sort(faces[:, :, 0]), axis=0, return_index=True)[1]]
        vertices, triangles = np.unique(np.concatenate(faces), axis=0, return_inverse=True)
        mesh = Mesh(positions[vertices[:, 0]], triangles.reshape(-1, 3))
        if vertices.shape[1] == 3:
            mesh.uvs, mesh.normals = uvs[vertices[:, 1]] * [1, -1] + [0, 1], normals[vertices[:, 2]]
        parts.append((mesh, materials[name]))
    return parts


def split_emissive_triangles(mesh: Mesh, material: Material, emission_map: Path) -> list[Part]:
    """Separates the emissive triangles, with their mean radiance; a peer would otherwise sample the whole mesh."""
    assert mesh.uvs is not None
    texels = linear_from_srgb(np.asarray(Image.open(emission_map).convert("RGB")) / 255)
    x, y = (mesh.uvs[mesh.triangles].mean(1) % 1 * texels.shape[1::-1]).astype(int).T
    is_emissive = texels[y, x].max(1) > 0.01
    a, b, c = mesh.positions[mesh.triangles[is_emissive]].transpose(1, 0, 2)
    radiance = np.average(texels[y, x][is_emissive], 0, np.linalg.norm(np.cross(b - a, c - a), axis=1))
    return [
        (mesh.select_triangles(~is_emissive), material),
        (mesh.select_triangles(is_emissive), material | {"emission": radiance.tolist()}),
    ]


class Gltf:
    def __init__(self, path: Path, directory: Path) -> None:
        self.path, self.directory = path, directory
        self.document = json.loads(path.read_text())
        self.buffer = (path.parent / self.document["buffers"][0]["uri"]).read_bytes()

    def read_accessor(self, index: int, columns: int) -> np.ndarray:
        accessor = self.document["accessors"][index]
        start = self.document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        number = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        count = accessor["count"] * {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[accessor["type"]]
        return np.frombuffer(self.buffer, number, count, start + accessor.get("byteOffset", 0)).reshape(-1, columns)

    def get_image_path(self, reference: dict[str, Any]) -> Path:
        return (
            self.path.parent / self.document["images"][self.document["textures"][reference["index"]]["source"]]["uri"]
        )

    def convert_material(self, source: dict[str, Any]) -> Material:
        base, extensions = source["pbrMetallicRoughness"], source["extensions"]
        color = base.get("baseColorFactor", [1, 1, 1])[:3]
        if "KHR_materials_transmission" in extensions:
            return {"kind": "pane", "color": color}
        material = {
            "kind": "principled",
            "color_map": save_color(self.get_image_path(base["baseColorTexture"]), self.directory, color[0]),
            "normal_map": save_color(self.get_image_path(source["normalTexture"]), self.directory),
            "roughness": base.get("roughnessFactor", 1),
            "metallic": base.get("metallicFactor", 1),
            "clearcoat": 0,
        }
        if packed := base.get("metallicRoughnessTexture"):
            material["roughness"] = save_channel(self.get_image_path(packed), "G", self.directory)
            material["metallic"] = save_channel(self.get_image_path(packed), "B", self.directory)
        if coat := extensions.get("KHR_materials_clearcoat"):
            material["clearcoat"] = save_channel(self.get_image_path(coat["clearcoatTexture"]), "R", self.directory)
        if sheen := extensions.get("KHR_materials_sheen"):
            material["sheen"] = {"color": sheen["sheenColorFactor"], "roughness": sheen["sheenRoughnessFactor"]}
        return material

    def read_parts(self) -> list[Part]:
        parts = []
        for node in (node for node in self.document["nodes"] if "mesh" in node):
            (primitive,) = self.document["meshes"][node["mesh"]]["primitives"]
            source, attributes = self.document["materials"][primitive["material"]], primitive["attributes"]
            axis, cos_half = np.array(node["rotation"][:3]), node["rotation"][3]
            rotation = np.eye(3) + 2 * np.cross(axis, np.cross(axis, np.eye(3)) + cos_half * np.eye(3))
            placement = source["pbrMetallicRoughness"].get("baseColorTexture", {}).get("extensions", {})
            mesh = Mesh(
                (self.read_accessor(attributes["POSITION"], 3) * node["scale"]) @ rotation,
                self.read_accessor(primitive["indices"], 3),
                self.read_accessor(attributes["NORMAL"], 3) @ rotation,
                self.read_accessor(attributes["TEXCOORD_0"], 2)
                * placement.get("KHR_texture_transform", {}).get("scale", 1),
            )
            if emissive_texture := source.get("emissiveTexture"):
                parts += split_emissive_triangles(
                    mesh, self.convert_material(source), self.get_image_path(emissive_texture)
                )
            else:
                parts.append((mesh, self.convert_material(source)))
        return parts


def export_scene(case: Case, model: Path, data: Path, directory: Path) -> Path:
    """Returns the JSON file, which is written last and only once."""
    description = directory / "scene.json"
    if description.exists():
        return description
    if model.suffix == ".ply":
        parts: list[Part] = [(read_ply(model), {"kind": "lambert", "color": [case.clay] * 3})]
    else:
        parts = read_obj(model, directory) if model.suffix == ".obj" else Gltf(model, directory).read_parts()
    for index, (mesh, _) in enumerate(parts):
        mesh.positions = mesh.positions * case.peer_scale
        write_ply(directory / f"part{index}.ply", mesh)
    scene = {
        "eye": [case.peer_scale * x for x in case.eye],
        "target": [case.peer_scale * x for x in case.target],
        "fov_y_degrees": case.fov_y_degrees,
        "bounces": BOUNCES,
        "environment": case.environment and str(data / case.environment),
        "parts": [
            {"mesh": str(directory / f"part{index}.ply"), "flat": mesh.normals is None, "material": material}
            for index, (mesh, material) in enumerate(parts)
        ],
    }
    description.write_text(json.dumps(scene, indent=1))
    return description
