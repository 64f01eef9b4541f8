"""The scenes and views on which renderers are compared."""

import lzma
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ply import Mesh, read_ply, write_ply

Vector = tuple[float, float, float]

BOUNCES = 8
PARK = "environments/rooitou_park_1k.hdr"
STUDIO = "environments/studio_small_03_1k.hdr"


@dataclass(frozen=True)
class Case:
    name: str
    source: str  # relative to the data directory, as is the environment
    eye: Vector
    target: Vector
    fov_y_degrees: float
    environment: str | None
    clay: float | None = None
    peer_scale: float = 1  # the peers' ray offsets suit scenes of about a metre or more

    def get_clview_options(self, data: Path) -> list[str]:
        options = {
            "eye": ",".join(map(str, self.eye)),
            "target": ",".join(map(str, self.target)),
            "fov": self.fov_y_degrees,
            "env": data / self.environment if self.environment else "none",
            "clay": self.clay,
            "bounces": BOUNCES,
            "filter": "box",
        }
        return [f"--{name}={value}" for name, value in options.items() if value is not None]


CASES = {
    case.name: case
    for case in [
        Case("cornell", "scenes/CornellBox/CornellBox-Original.obj", (0, 1, 3.2), (0, 1, 0), 40, None),
        Case("sponza", "scenes/sponza/sponza.obj.xz", (-100, 20, -3.5), (0, 20, -3.5), 60, PARK),
        Case("lucy", "scenes/Lucy100k.ply", (500, 450, -1100), (0, 350, 0), 40, STUDIO, clay=0.7),
        Case("toycar", "scenes/ToyCar/ToyCar.gltf", (0.04, 0.03, 0.05), (0, 0, 0), 40, STUDIO, peer_scale=100),
        Case("crowd", "scenes/Lucy100k.ply", (0, 4, 9), (0, 0, 1), 40, PARK, clay=0.7),
    ]
}


def make_crowd(statue: Mesh) -> Mesh:
    """Returns 42 rotated copies on a floor as one mesh, so that no renderer benefits from instancing."""
    normalized = (statue.positions - [0, statue.positions[:, 1].min(), 0]) / 800
    positions, triangles = [], []
    for copy in range(42):
        cos, sin = np.cos(2.4 * copy), np.sin(2.4 * copy)
        offset = 1.3 * np.array([copy % 7 - 3, 0, copy // 7 - 2.5])
        positions.append(normalized @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) + offset)
        triangles.append(statue.triangles + copy * len(normalized))
    positions.append(np.array([[-9, 0, -9], [-9, 0, 9], [9, 0, 9], [9, 0, -9]]))
    triangles.append(np.array([[0, 1, 2], [0, 2, 3]]) + 42 * len(normalized))
    return Mesh(np.concatenate(positions), np.concatenate(triangles))


def prepare_model_file(case: Case, data: Path, directory: Path) -> Path:
    """Returns the file that clview opens. A compressed or generated model is first written to `directory`."""
    source = data / case.source
    if case.name == "crowd":
        model = directory / "crowd.ply"
        if not model.exists():
            write_ply(model, make_crowd(read_ply(source)))
        return model
    if source.suffix == ".xz":
        model = directory / source.stem
        if not model.exists():
            for file in filter(Path.is_file, source.parent.rglob("*")):
                copy = directory / file.relative_to(source.parent)
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(file, copy)
            model.write_bytes(lzma.decompress(source.read_bytes()))
        return model
    return source
