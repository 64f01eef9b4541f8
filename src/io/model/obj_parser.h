// The statements of an OBJ file, parsed in parallel blocks.
#pragma once

#include <array>

#include "io/model/load_context.h"
#include "scene/origin.h"

namespace clview::detail {

enum class ObjElement : u8 { flat_face, face_with_normals, line, point };

// Consecutive elements of a block with the same kind, object, material and smoothing group.
struct ObjRun {
    ObjElement kind = ObjElement::flat_face;
    size_t first_element = 0;
    size_t first_face_vertex = 0;
    size_t element_count = 0;
    size_t face_vertex_count = 0;
    // During parsing, each is set only if a statement changes it. All are set in the result of parse_obj.
    std::optional<std::string> object;
    std::optional<std::string> material;
    std::optional<u32> smoothing_group;  // 0 for none
};

struct ObjBlock {
    static constexpr i32 absent = std::numeric_limits<i32>::min();
    enum Attribute { position, uv, normal };

    std::vector<ObjRun> runs;
    std::vector<u16> element_sizes;
    std::array<std::vector<i32>, 3> vertex_indices;  // zero-based indices for each Attribute; may end early

    [[nodiscard]] i32 get_index(Attribute attribute, size_t face_vertex) const {
        return face_vertex < vertex_indices[attribute].size() ? vertex_indices[attribute][face_vertex] : absent;
    }
};

struct ObjVertices {
    std::vector<glm::vec3> positions;
    PositionResiduals residuals;
    std::vector<glm::vec3> colors;  // unconverted; ends after the last position that has one
    std::vector<glm::vec2> uvs;
    std::vector<glm::vec3> normals;
};

struct ObjFile {
    ObjVertices vertices;
    std::vector<ObjBlock> blocks;
    std::vector<std::string> material_libraries;  // the arguments of each mtllib statement
};

ObjFile parse_obj(LoadContext& context);

}  // namespace clview::detail
