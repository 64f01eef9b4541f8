"""Generated meshes for the benchmarks, and writers for the formats that clview reads."""

import base64
import ctypes
import ctypes.util
import json
import struct
import sys
import zipfile
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).with_name("peers")))

from ply import Mesh, write_ply  # noqa: E402

ASSIMP_EXPORTERS = {".fbx": b"fbxa", ".dae": b"collada", ".x3d": b"x3d"}


def make_grid(triangles: float) -> Mesh:
    """A flat unit square, which the shapes below deform."""
    side = round((triangles / 2) ** 0.5) + 1
    uvs = np.stack(np.meshgrid(np.linspace(0, 1, side), np.linspace(0, 1, side)), -1).reshape(-1, 2)
    vertex = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return Mesh(np.insert(uvs, 1, 0, axis=1), (vertex + [0, side, 1, 1, side, side + 1]).reshape(-1, 3), uvs=uvs)


def make_terrain(triangles: float, phase: float = 0, with_uvs: bool = False) -> Mesh:
    flat = make_grid(triangles)
    x, _, z = 2 * flat.positions.T - 1
    positions = np.stack([x, 0.1 * np.sin(9 * x + phase) * np.cos(7 * z), z], -1)
    return Mesh(positions, flat.triangles, uvs=flat.uvs if with_uvs else None)


def make_displaced_sphere(triangles: float) -> Mesh:
    flat = make_grid(triangles)
    polar, azimuth = 0.01 + 3.12 * flat.positions[:, 0], 2 * np.pi * flat.positions[:, 2]
    radius = 1 + 0.1 * np.sin(9 * polar) * np.sin(7 * azimuth) + 0.004 * np.sin(301 * polar) * np.sin(257 * azimuth)
    directions = np.stack([np.sin(polar) * np.cos(azimuth), np.cos(polar), np.sin(polar) * np.sin(azimuth)], -1)
    return Mesh(radius[:, None] * directions, flat.triangles)


def format_rows(pattern: bytes, rows: np.ndarray) -> bytes:
    return pattern * len(rows) % tuple(rows.ravel().tolist())


def encode_obj(mesh: Mesh) -> bytes:
    vertices = format_rows(b"v %.6f %.6f %.6f\n", mesh.positions)
    if mesh.uvs is None:
        return vertices + format_rows(b"f %d %d %d\n", mesh.triangles + 1)
    faces = format_rows(b"f %d/%d %d/%d %d/%d\n", np.repeat(mesh.triangles + 1, 2, axis=1))
    return vertices + format_rows(b"vt %.6f %.6f\n", mesh.uvs) + faces


def encode_text_ply(mesh: Mesh) -> bytes:
    header = (
        f"ply\nformat ascii 1.0\nelement vertex {len(mesh.positions)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.triangles)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    return (
        header.encode()
        + format_rows(b"%.6f %.6f %.6f\n", mesh.positions)
        + format_rows(b"3 %d %d %d\n", mesh.triangles)
    )


def encode_stl(mesh: Mesh) -> bytes:
    facets = np.zeros(len(mesh.triangles), [("normal", "<f4", 3), ("vertices", "<f4", (3, 3)), ("colour", "<u2")])
    facets["vertices"] = mesh.positions[mesh.triangles]
    return bytes(80) + struct.pack("<I", len(facets)) + facets.tobytes()


def encode_text_stl(mesh: Mesh) -> bytes:
    facet = b"facet normal 0 0 0\nouter loop\n" + 3 * b"vertex %e %e %e\n" + b"endloop\nendfacet\n"
    return b"solid\n" + format_rows(facet, mesh.positions[mesh.triangles]) + b"endsolid\n"


def make_gltf_document(mesh: Mesh) -> tuple[dict, bytes]:
    positions, triangles = mesh.positions.astype("<f4"), mesh.triangles.astype("<u4")
    bounds = {"min": positions.min(0).tolist(), "max": positions.max(0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(positions), **bounds},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": triangles.size},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": positions.nbytes},
            {"buffer": 0, "byteOffset": positions.nbytes, "byteLength": triangles.nbytes},
        ],
        "buffers": [{"byteLength": positions.nbytes + triangles.nbytes}],
    }
    return document, positions.tobytes() + triangles.tobytes()


def pack_glb(document: dict, data: bytes) -> bytes:
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def encode_gltf(mesh: Mesh) -> bytes:
    document, data = make_gltf_document(mesh)
    document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return json.dumps(document).encode()


def write_3mf(path: Path, mesh: Mesh) -> None:
    vertices = format_rows(b'<vertex x="%.6f" y="%.6f" z="%.6f"/>', mesh.positions)
    triangles = format_rows(b'<triangle v1="%d" v2="%d" v3="%d"/>', mesh.triangles)
    model = b'<model><resources><object id="1" type="model"><mesh><vertices>%b</vertices><triangles>%b</triangles>'
    model += b'</mesh></object></resources><build><item objectid="1"/></build></model>'
    kind = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"
    relation = f'<Relationships><Relationship Target="/3D/3dmodel.model" Id="model" Type="{kind}"/></Relationships>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("_rels/.rels", relation)
        archive.writestr("3D/3dmodel.model", model % (vertices, triangles))


def export_through_assimp(path: Path, mesh: Mesh) -> None:
    assimp = ctypes.CDLL(ctypes.util.find_library("assimp"))
    assimp.aiImportFileFromMemory.restype = ctypes.c_void_p
    glb = pack_glb(*make_gltf_document(mesh))
    scene = ctypes.c_void_p(assimp.aiImportFileFromMemory(glb, len(glb), 0, b"glb"))
    status = assimp.aiExportScene(scene, ASSIMP_EXPORTERS[path.suffix], bytes(path), 0)
    assimp.aiReleaseImport(scene)
    assert status == 0, f"Assimp cannot write {path}"


def write_mesh(path: Path, mesh: Mesh) -> None:
    """The extension selects the format. A PLY or STL file is binary, unless its name starts with "text"."""
    text = path.name.startswith("text")
    if path.suffix in ASSIMP_EXPORTERS:
        export_through_assimp(path, mesh)
    elif path.suffix == ".ply" and not text:
        write_ply(path, mesh)
    elif path.suffix == ".3mf":
        write_3mf(path, mesh)
    elif path.suffix == ".glb":
        path.write_bytes(pack_glb(*make_gltf_document(mesh)))
    else:
        stl = encode_text_stl if text else encode_stl
        path.write_bytes(
            {".obj": encode_obj, ".ply": encode_text_ply, ".stl": stl, ".gltf": encode_gltf}[path.suffix](mesh)
        )
