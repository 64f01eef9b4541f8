"""Times clview's model readers beside Blender's importers, on given files and on generated 5-million-triangle ones.

python3 benchmarks/load_speed.py build/clview SCRATCH_DIRECTORY [MODEL...]

Needs NumPy and Blender. Each side reports its own time for the import alone, without its start-up.
"""

import json
import subprocess
import sys
from pathlib import Path

from meshes import make_terrain, write_mesh

BLENDER_SCRIPT = """
import sys, time, bpy, numpy
numpy.bool = bool  # Blender 3.4's glTF importer predates NumPy 1.24
path = sys.argv[-1]
bpy.ops.wm.read_factory_settings(use_empty=True)
importer = {"obj": bpy.ops.wm.obj_import, "ply": bpy.ops.import_mesh.ply, "glb": bpy.ops.import_scene.gltf}[path[-3:]]
start = time.perf_counter()
importer(filepath=path)
imported = time.perf_counter() - start
for image in bpy.data.images:
    image.size[0]  # decodes it; the importer leaves that for later
print("seconds", imported, time.perf_counter() - start)
"""


def capture_output_text(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def main() -> None:
    clview, scratch, *models = map(Path, sys.argv[1:])
    scratch.mkdir(parents=True, exist_ok=True)
    for extension in ["obj", "ply", "glb"]:
        models.append(scratch / f"terrain.{extension}")
        if not models[-1].exists():
            write_mesh(models[-1], make_terrain(5e6))

    print("| File | Size | Triangles | clview | Blender | Blender, with textures decoded |")
    for model in models:
        runs = [json.loads(capture_output_text(clview, "info", model, "--json")) for _ in range(5)]
        log = capture_output_text("blender", "-b", "--factory-startup", "--python-expr", BLENDER_SCRIPT, "--", model)
        imported, decoded = map(float, log.split("\nseconds ")[-1].split()[:2])
        print(
            f"| {model.name} | {model.stat().st_size / 1e6:.0f} MB | {runs[0]['triangles']:,} "
            f"| {min(run['load_seconds'] for run in runs):.2f} s | {imported:.2f} s | {decoded:.2f} s |",
            flush=True,
        )


if __name__ == "__main__":
    main()
