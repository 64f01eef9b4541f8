"""Triangle meshes, and the plain binary PLY in which every peer receives them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

FACE = np.dtype([("vertex_count", "u1"), ("indices", "<i4", 3)])


@dataclass
class Mesh:
    positions: np.ndarray
    triangles: np.ndarray
    normals: np.ndarray | None = None  # flat shading without them
    uvs: np.ndarray | None = None  # v = 0 is the top row of a texture

    def select_triangles(self, mask: np.ndarray) -> "Mesh":
        """Returns the triangles in `mask`, with only the vertices that they use."""
        used, triangles = np.unique(self.triangles[mask], return_inverse=True)
        normals, uvs = (None if values is None else values[used] for values in (self.normals, self.uvs))
        return Mesh(self.positions[used], triangles.reshape(-1, 3), normals, uvs)


def write_ply(path: Path, mesh: Mesh) -> None:
    columns = {"x y z": mesh.positions, "nx ny nz": mesh.normals, "s t": mesh.uvs}
    present = {names: values for names, values in columns.items() if values is not None}
    faces = np.zeros(len(mesh.triangles), FACE)
    faces["vertex_count"], faces["indices"] = 3, mesh.triangles
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(mesh.positions)}",
        *(f"property float {name}" for name in " ".join(present).split()),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    vertices = np.hstack(list(present.values())).astype("<f4")
    path.write_bytes("\n".join(header).encode() + vertices.tobytes() + faces.tobytes())


def read_ply(path: Path) -> Mesh:
    """Reads the layout that write_ply writes."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    lines = [line.split() for line in header.decode().splitlines()]
    counts = {line[1]: int(line[2]) for line in lines if line[0] == "element"}
    names = [line[2] for line in lines if line[:2] == ["property", "float"]]
    vertices = np.frombuffer(body, "<f4", counts["vertex"] * len(names)).reshape(-1, len(names))
    triangles = np.frombuffer(body, FACE, counts["face"], vertices.nbytes)["indices"]
    normals, uvs = vertices[:, 3:6] if "nx" in names else None, vertices[:, -2:] if "s" in names else None
    return Mesh(vertices[:, :3], triangles, normals, uvs)
