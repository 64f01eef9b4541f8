// Assimp parses coordinates into floats. These functions recover the precision of files in survey coordinates.
#pragma once

#include <map>
#include <string>

#include <assimp/scene.h>

#include "core/file.h"
#include "scene/origin.h"

namespace clview::detail {

// Subtracts a local origin from X and Y in the ENTITIES section, and returns it. If it is zero, `text` is unchanged.
// DXF needs this before the import, because Assimp merges the vertices of a face that round to the same floats.
glm::dvec3 recenter_dxf(std::string& text);

// The differences between the file's coordinates and Assimp's floats.
struct ImportResiduals {
    std::map<const aiMesh*, PositionResiduals> positions;
    std::map<const aiNode*, glm::dvec3> translations;
};

// Empty unless `scene` has far coordinates and `path` may be more precise than floats. The file is then imported again
// with its large numbers reduced modulo a power of two, so that the two imports hold the high and the low digits of
// each coordinate.
ImportResiduals recover_residuals(const aiScene& scene, const fs::path& path);

}  // namespace clview::detail
