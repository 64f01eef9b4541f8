"""The generated inputs of features.py. Scale 1 is a typical size; each file is generated on first use."""

import json
import math
import struct
import subprocess
import time
from pathlib import Path

import meshes
import numpy as np

MANDELBOX = Path(__file__).parents[1] / "kernels/gallery/mandelbox.cl"
TRIANGLES, PARTS, TEXTURES, VOXELS, NUMBERS = 200_000, 2000, 10, 500_000, 4_000_000
KERNELS = {
    "copy.cl": """kernel void copy(global const uint* in, global uint* out) {
        out[get_global_id(0)] = in[get_global_id(0)];
    }""",
    "linear.cl": """kernel void copy(global const float4* in, global float4* out) {
        out[get_global_id(0)] = in[get_global_id(0)];
    }""",
    "saxpy.cl": """kernel void saxpy(float a, global const float* x, global float* y) {
        y[get_global_id(0)] += a * x[get_global_id(0)];
    }""",
}


def generate_long_kernel(line_count: int) -> str:
    """The Mandelbox kernel, padded to `line_count` lines, with a unique constant that defeats the program cache."""
    steps = "".join(f"    c = mix(c, c.yzx, 0.001f * (c.x + 0.01f * {step}));\n" for step in range(line_count - 61))
    grade = f"float3 grade(float3 c) {{\n{steps}    return c * 0.9{time.time_ns() % 10**6:06}f;\n}}\n"
    return grade + MANDELBOX.read_text().replace("show == 0 ? radiance", "show == 0 ? grade(radiance)")


def format_size(scale: float, width: int = 1920, height: int = 1080) -> str:
    return "x".join(str(8 * round(side * math.sqrt(scale) / 8)) for side in (width, height))


def write_image(path: Path, image_size: str, frames: int = 1) -> None:
    """Gradients with a little noise, which compress about as a photograph does."""
    source = f"gradients=size={image_size}:seed=1:n=5,format=gbrp,noise=alls=6:allf=t"
    command = ["ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-i", source, "-frames:v", str(frames)]
    if path.suffix == ".hdr":  # the bytes as mantissas, under one exponent
        width, height = image_size.split("x")
        pixels = bytearray(subprocess.check_output([*command, "-f", "rawvideo", "-pix_fmt", "rgba", "-"]))
        pixels[3::4] = b"\x80" * (len(pixels) // 4)
        path.write_bytes(f"#?RADIANCE\n\n-Y {height} +X {width}\n".encode() + pixels)
    else:
        subprocess.run([*command, *(["-compression", "zip16"] if path.suffix == ".exr" else []), path], check=True)


def get_grid_position(index: int, count: int) -> list[float]:
    side = math.ceil(math.sqrt(count))
    return [3.0 * (index % side), 0.0, 3.0 * (index // side)]


def write_obj_parts(path: Path, count: int, textured: bool) -> None:
    """Objects with a material each, as CAD programs export them."""
    part = meshes.make_terrain(8, with_uvs=True)
    objects, materials = [f"mtllib {path.stem}.mtl\n".encode()], []
    for i in range(count):
        moved = meshes.Mesh(
            part.positions + get_grid_position(i, count), part.triangles + i * len(part.positions), uvs=part.uvs
        )
        objects.append(b"o part%d\nusemtl paint%d\n" % (i, i) + meshes.encode_obj(moved))
        materials.append(f"newmtl paint{i}\nKd 0.5 {i / count} 0.5\n" + textured * f"map_Kd texture{i}.jpg\n")
        if textured:
            write_image(path.with_name(f"texture{i}.jpg"), "1024x1024")
    path.with_suffix(".mtl").write_text("".join(materials))
    path.write_bytes(b"".join(objects))


def write_gltf_parts(path: Path, count: int) -> None:
    """A node, a mesh and a material for each part."""
    document, data = meshes.make_gltf_document(meshes.make_terrain(8))
    primitive = document["meshes"][0]["primitives"][0]
    document["scenes"] = [{"nodes": list(range(count))}]
    document["nodes"] = [
        {"name": f"part{i}", "mesh": i, "translation": get_grid_position(i, count)} for i in range(count)
    ]
    document["meshes"] = [{"primitives": [primitive | {"material": i}]} for i in range(count)]
    document["materials"] = [{"pbrMetallicRoughness": {"metallicFactor": i / count}} for i in range(count)]
    path.write_bytes(meshes.pack_glb(document, data))


def write_emissive_mesh(path: Path, triangles: float) -> None:
    path.with_suffix(".mtl").write_text("newmtl glow\nKe 2 2 2\nKs 0 0 0\n")
    path.write_bytes(
        f"mtllib {path.stem}.mtl\nusemtl glow\n".encode() + meshes.encode_obj(meshes.make_terrain(triangles))
    )


def write_gear(path: Path, vertex_count: int) -> None:
    """One concave polygon, like a map or glyph outline."""
    angles = np.linspace(0, 2 * np.pi, vertex_count, endpoint=False)
    radii = 1 + 0.1 * np.sin(vertex_count // 10 * angles)
    vertices = meshes.format_rows(b"v %.7f %.7f 0\n", np.stack([radii * np.cos(angles), radii * np.sin(angles)], -1))
    path.write_bytes(vertices + b"f" + meshes.format_rows(b" %d", np.arange(1, vertex_count + 1)) + b"\n")


def write_voxels(path: Path, count: float) -> None:
    """An irregular solid that fills about half of its bounding cube."""

    def encode_chunk(name: bytes, content: bytes, children: bytes = b"") -> bytes:
        return struct.pack("<4sII", name, len(content), len(children)) + content + children

    side = round((2 * count) ** (1 / 3))
    x, y, z = np.indices((side,) * 3).reshape(3, -1)
    solid = np.sin(x / 7) + np.sin(y / 9) + np.sin(z / 5) > 0
    voxels = np.stack([x, y, z, 1 + z // 8], -1)[solid].astype("u1")
    model = encode_chunk(b"SIZE", struct.pack("<3I", side, side, side))
    model += encode_chunk(b"XYZI", struct.pack("<I", len(voxels)) + voxels.tobytes())
    path.write_bytes(b"VOX " + struct.pack("<I", 150) + encode_chunk(b"MAIN", b"", model))


def write_view(path: Path, count: int) -> None:
    values = {f"material.{i}.roughness": "0.3" for i in range(count)}
    path.write_text(json.dumps({"clview_view": 1, "files": [{"path": "parts.glb"}], "values": values}))


def write_input(path: Path, scale: float) -> None:
    triangles, parts = scale * TRIANGLES, round(scale * PARTS)
    match path.stem:
        case "mesh" | "text":
            meshes.write_mesh(path, meshes.make_terrain(triangles))
        case "unwrapped":
            meshes.write_mesh(path, meshes.make_terrain(triangles, with_uvs=True))
        case "points":
            cloud = meshes.make_terrain(triangles)
            meshes.write_mesh(path, meshes.Mesh(cloud.positions, cloud.triangles[:0]))
        case "parts" if path.suffix == ".glb":
            write_gltf_parts(path, parts)
        case "parts":
            write_obj_parts(path, parts, textured=False)
        case "textured":
            write_obj_parts(path, round(scale * TEXTURES), textured=True)
        case "edits":
            write_view(path, parts // 10)
        case "lights":
            write_emissive_mesh(path, triangles / 10)
        case "outline":
            write_gear(path, 2 * parts)
        case "voxels":
            write_voxels(path, scale * VOXELS)
        case "photo":
            write_image(path, format_size(scale))
        case "environment":
            write_image(path, format_size(scale, 2048, 1024))
        case "clip":
            write_image(path, "640x360", round(30 * scale))
        case "numbers":
            np.save(path, np.random.default_rng(1).random(round(scale * NUMBERS), np.float32))
        case _:
            path.write_text(KERNELS[path.name])
