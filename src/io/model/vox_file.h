// Parses MagicaVoxel files.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/mat4x4.hpp>

#include "core/types.h"

namespace clview::detail {

struct VoxModel {
    glm::ivec3 size{0};
    std::vector<glm::u8vec4> voxels;  // x, y, z inside `size`, and a palette index from 1
};

struct VoxInstance {
    std::string name;
    u32 model = 0;
    glm::dmat4 world_from_model{1};  // voxel (x, y, z) spans to (x + 1, y + 1, z + 1); world Y is up
};

using VoxProperties = std::map<std::string, std::string>;

struct VoxFile {
    std::vector<VoxModel> models;
    std::vector<VoxInstance> instances;      // visible instances only
    std::array<glm::u8vec4, 256> palette{};  // sRGB
    std::array<VoxProperties, 256> materials;
    bool is_animated = false;  // only the first frame is read
};

// Throws Error with a message that follows "Cannot open FILE: ".
VoxFile parse_vox(std::string_view bytes);

}  // namespace clview::detail
