#include "io/limits.h"
#include "io/model/gltf/document.h"
#include "scene/normals.h"
#include "scene/origin.h"
#include "scene/strokes.h"
#include "scene/tangents.h"

namespace clview::detail::gltf {
namespace {

enum Mode { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

std::vector<glm::uvec3> assemble_triangles(const std::vector<u32>& indices, int mode) {
    std::vector<glm::uvec3> result;
    const size_t step = mode == triangles ? 3 : 1;
    result.reserve(indices.size() / step);
    for (size_t i = 0; i + 2 < indices.size(); i += step) {
        const size_t flip = mode == triangle_strip ? i % 2 : 0;
        result.emplace_back(indices[mode == triangle_fan ? 0 : i], indices[i + 1 + flip], indices[i + 2 - flip]);
    }
    return result;
}

std::vector<u32> assemble_segments(std::vector<u32> indices, int mode) {
    if (mode == lines) return indices;
    if (mode == line_loop) indices.push_back(indices.front());
    std::vector<u32> endpoints;
    for (size_t i = 1; i < indices.size(); ++i) endpoints.insert(endpoints.end(), {indices[i - 1], indices[i]});
    return endpoints;
}

}  // namespace

RigMesh read_primitive(const Document& document, const PrimitiveRequest& request, LoadContext& context) {
    const Json& primitive = *request.source;
    const std::map<std::string, Accessor> decoded = decode_draco(document, primitive);
    const auto find_accessor = [&](const Json& owner, const std::string& name) -> std::optional<Accessor> {
        if (const auto draco_accessor = decoded.find(name); draco_accessor != decoded.end())
            return draco_accessor->second;
        return owner.contains(name) ? std::optional{document.get_accessor(owner[name])} : std::nullopt;
    };
    const Json& attributes = get_member(primitive, "attributes");
    const std::optional<Accessor> positions = find_accessor(attributes, "POSITION");
    const int mode = primitive.value("mode", int{triangles});
    if (mode < points || mode > triangle_fan)
        throw Error{fmt::format("primitive field 'mode' is {}; expected an integer from 0 to 6.", mode)};
    std::vector<u32> indices;
    if (const std::optional<Accessor> stored = find_accessor(primitive, "indices"))
        indices = stored->read_elements<u32>();
    else if (positions)
        indices = make_sequential_indices(positions->count);
    if (!positions || indices.empty()) {
        context.add_warning("A primitive is ignored: its POSITION attribute or its indices are missing or empty.");
        return {std::make_shared<const Mesh>()};
    }

    // Primitives may share one large vertex array, so only the referenced index range is read.
    const auto range = std::ranges::minmax(indices);
    const size_t first = range.min;
    const size_t count = size_t{range.max} - first + 1;
    if (first > 0)
        for (u32& index : indices) index -= range.min;
    const auto read_attribute = [&]<typename Row>(std::vector<Row>& destination, const std::string& name,
                                                  Row fill = Row{0}) {
        if (const std::optional<Accessor> accessor = find_accessor(attributes, name))
            destination = accessor->read_elements<Row>(first, count, fill);
    };
    Mesh mesh{.positions = positions->read_elements<glm::vec3>(first, count)};
    RigMesh result;
    // Only points, lines, morphs and skins compute new positions from the file's floats.
    if (mode < triangles || primitive.contains("targets") || attributes.contains("JOINTS_0"))
        result.origin = recenter_positions(mesh.positions);
    read_attribute(mesh.colors, "COLOR_0", glm::vec4{1});
    for (glm::vec4& color : mesh.colors) color = glm::clamp(color, 0.0f, 1.0f);
    for (size_t set = 0; set < 2; ++set)
        read_attribute(mesh.uvs[set], fmt::format("TEXCOORD_{}", request.uv_sets[set]));
    if (mode < triangles) {
        if (primitive.contains("targets") || attributes.contains("JOINTS_0"))
            context.add_warning("Skins and morph targets are not supported for points and lines.");
        result.rest = std::make_shared<const Mesh>(
            mode == points ? make_point_mesh(mesh, indices) : make_line_mesh(mesh, assemble_segments(indices, mode)));
        return result;
    }
    mesh.triangles = assemble_triangles(indices, decoded.empty() ? mode : triangles);
    indices = std::vector<u32>{};
    read_attribute(mesh.normals, "NORMAL");
    if (!mesh.normals.empty()) read_attribute(mesh.tangents, "TANGENT", glm::vec4{1});
    repair_normals(mesh);

    for (const Json& target : get_member(primitive, "targets")) {
        MorphTarget& offsets = result.targets.emplace_back();
        for (const auto& [name, accessor] : target.items()) {
            if (name == "POSITION")
                offsets.positions = document.get_accessor(accessor).read_elements<glm::vec3>(first, count);
            else if (name == "NORMAL")
                offsets.normals = document.get_accessor(accessor).read_elements<glm::vec3>(first, count);
            else if (name == "TANGENT")
                offsets.tangents = document.get_accessor(accessor).read_elements<glm::vec3>(first, count);
            else
                context.add_warning(fmt::format("The morph target attribute {} is not supported.", name));
        }
    }
    for (int set = 0;; ++set) {
        JointSet influences;
        read_attribute(influences.joints, fmt::format("JOINTS_{}", set));
        read_attribute(influences.weights, fmt::format("WEIGHTS_{}", set));
        if (influences.joints.empty() || influences.weights.empty()) break;
        result.joint_sets.push_back(std::move(influences));
    }
    if (request.tangent_uv_set >= 0 && !mesh.normals.empty() && !mesh.uvs[request.tangent_uv_set].empty())
        generate_tangents(mesh, request.tangent_uv_set, result.targets, result.joint_sets);
    result.rest = std::make_shared<const Mesh>(std::move(mesh));
    return result;
}

}  // namespace clview::detail::gltf
