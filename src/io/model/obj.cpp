// Converts a parsed OBJ file to one mesh for each combination of object, material and element kind.
#include <algorithm>
#include <bit>
#include <utility>

#include <tbb/parallel_for.h>

#include "core/color.h"
#include "io/model/film_1_differences.h"
#include "io/model/mtl.h"
#include "io/model/obj_parser.h"
#include "io/model/texture_baking.h"
#include "scene/normals.h"
#include "scene/polygon.h"
#include "scene/strokes.h"

namespace clview::detail {
namespace {

// Assigns consecutive indices to distinct triples. The first component is the hash bucket, so nearly ascending vertex
// indices give sequential memory access.
class TripleIndexer {
public:
    explicit TripleIndexer(size_t expected) : buckets_(std::bit_ceil(expected), no_index) {
        triples_.reserve(expected);
        next_.reserve(expected);
    }

    u32 operator()(glm::ivec3 triple) {
        u32& head = buckets_[static_cast<size_t>(triple.x) & (buckets_.size() - 1)];
        // A pole of a flat-shaded mesh has thousands of triples. Beyond this chain length, a duplicate vertex is
        // cheaper than the search.
        int max_probe_count = 64;
        for (u32 index = head; index != no_index && max_probe_count-- > 0; index = next_[index])
            if (triples_[index] == triple) return index;
        next_.push_back(head);
        triples_.push_back(triple);
        return head = static_cast<u32>(triples_.size() - 1);
    }

    [[nodiscard]] const std::vector<glm::ivec3>& get_triples() const { return triples_; }

private:
    static constexpr u32 no_index = ~0U;
    std::vector<u32> buckets_;
    std::vector<u32> next_;
    std::vector<glm::ivec3> triples_;
};

// Computes area-weighted vertex normals for faces that are in a smoothing group and have no normals.
void compute_smoothing_group_normals(ObjFile& file) {
    ObjVertices& vertices = file.vertices;
    const size_t first_normal = vertices.normals.size();
    std::optional<TripleIndexer> indexer;
    for (ObjBlock& block : file.blocks) {
        for (ObjRun& run : block.runs) {
            if (run.kind != ObjElement::flat_face || run.smoothing_group == 0U) continue;
            if (!indexer) indexer.emplace(vertices.positions.size());
            run.kind = ObjElement::face_with_normals;
            const std::vector<i32>& positions = block.vertex_indices[ObjBlock::position];
            block.vertex_indices[ObjBlock::normal].resize(positions.size(), ObjBlock::absent);
            size_t face_vertex = run.first_face_vertex;
            for (const size_t size : std::span{block.element_sizes}.subspan(run.first_element, run.element_count)) {
                const auto get_edge = [&](size_t i) {
                    return vertices.positions[positions[face_vertex + i]] - vertices.positions[positions[face_vertex]];
                };
                glm::vec3 area{0};
                for (size_t i = 2; i < size; ++i) area += glm::cross(get_edge(i - 1), get_edge(i));
                for (const size_t end = face_vertex + size; face_vertex < end; ++face_vertex) {
                    const size_t normal =
                        first_normal + (*indexer)({positions[face_vertex], run.smoothing_group.value_or(0), 0});
                    if (normal == vertices.normals.size()) vertices.normals.emplace_back(0);
                    vertices.normals[normal] += area;
                    block.vertex_indices[ObjBlock::normal][face_vertex] = static_cast<i32>(normal);
                }
            }
        }
    }
}

struct ObjPart {
    std::string object;
    std::string material;
    ObjElement kind = ObjElement::flat_face;
    std::vector<std::pair<const ObjBlock*, const ObjRun*>> runs;
    size_t face_vertex_count = 0;
    size_t element_count = 0;
};

std::vector<ObjPart> group_into_parts(const ObjFile& file) {
    std::vector<ObjPart> parts;
    std::map<std::tuple<std::string, std::string, ObjElement>, size_t> indices;
    for (const ObjBlock& block : file.blocks) {
        for (const ObjRun& run : block.runs) {
            const auto [entry, is_new] =
                indices.try_emplace({run.object.value_or(""), run.material.value_or(""), run.kind}, parts.size());
            if (is_new) parts.push_back({std::get<0>(entry->first), std::get<1>(entry->first), run.kind});
            ObjPart& part = parts[entry->second];
            part.runs.emplace_back(&block, &run);
            part.face_vertex_count += run.face_vertex_count;
            part.element_count += run.element_count;
        }
    }
    return parts;
}

// Returns one linear colour for each position, or none if the file has no vertex colours.
std::vector<glm::vec4> convert_obj_colors(const ObjVertices& vertices) {
    if (vertices.colors.empty()) return {};
    const bool is_byte_range =
        std::ranges::any_of(vertices.colors, [](glm::vec3 color) { return color.r > 2 || color.g > 2 || color.b > 2; });
    std::vector<glm::vec4> colors(vertices.positions.size(), glm::vec4{1});
    tbb::parallel_for(size_t{0}, vertices.colors.size(), [&](size_t i) {
        for (int channel = 0; channel < 3; ++channel)
            colors[i][channel] = linear_from_srgb(vertices.colors[i][channel] / (is_byte_range ? 255.0f : 1.0f));
    });
    return colors;
}

Mesh build_obj_part(const ObjPart& part, const ObjVertices& vertices, const std::vector<glm::vec4>& colors) {
    const bool has_faces = part.kind == ObjElement::flat_face || part.kind == ObjElement::face_with_normals;
    Mesh mesh;
    if (has_faces)
        mesh.triangles.reserve(part.face_vertex_count - std::min(part.face_vertex_count, 2 * part.element_count));
    const size_t expected = std::min(part.face_vertex_count, vertices.positions.size());
    mesh.positions.reserve(expected);
    TripleIndexer indexer{expected};
    std::vector<u32> element;
    std::vector<u32> stroke_indices;
    for (const auto& [block, run] : part.runs) {
        size_t face_vertex = run->first_face_vertex;
        for (const size_t size : std::span{block->element_sizes}.subspan(run->first_element, run->element_count)) {
            element.resize(size);
            for (u32& vertex : element) {
                const i32 position = block->vertex_indices[ObjBlock::position][face_vertex];
                vertex = indexer({position, block->get_index(ObjBlock::uv, face_vertex),
                                  block->get_index(ObjBlock::normal, face_vertex)});
                if (vertex == mesh.positions.size()) mesh.positions.push_back(vertices.positions[position]);
                ++face_vertex;
            }
            if (has_faces)
                triangulate_polygon(mesh.positions, element, mesh.triangles);
            else if (part.kind == ObjElement::point)
                stroke_indices.append_range(element);
            else
                for (size_t i = 1; i < size; ++i)
                    stroke_indices.insert(stroke_indices.end(), {element[i - 1], element[i]});
        }
    }
    mesh.positions.shrink_to_fit();

    const std::vector<glm::ivec3>& triples = indexer.get_triples();
    const auto gather_attribute = [&](auto& to, const auto& from, ObjBlock::Attribute attribute) {
        if (from.empty() || std::ranges::all_of(triples, [&](glm::ivec3 triple) { return triple[attribute] < 0; }))
            return;
        to.resize(triples.size());
        for (size_t i = 0; i < triples.size(); ++i)
            if (triples[i][attribute] >= 0) to[i] = from[triples[i][attribute]];
    };
    gather_attribute(mesh.uvs[0], vertices.uvs, ObjBlock::uv);
    gather_attribute(mesh.normals, vertices.normals, ObjBlock::normal);
    gather_attribute(mesh.colors, colors, ObjBlock::position);
    for (glm::vec2& uv : mesh.uvs[0]) uv.y = 1 - uv.y;
    repair_normals(mesh);
    if (has_faces) return mesh;
    return part.kind == ObjElement::point ? make_point_mesh(mesh, stroke_indices)
                                          : make_line_mesh(mesh, stroke_indices);
}

}  // namespace

void read_obj(LoadContext& context) {
    ObjFile file = parse_obj(context);
    const bool has_residuals = !file.vertices.residuals.empty();
    const glm::dvec3 origin = recenter_positions(file.vertices.positions, std::exchange(file.vertices.residuals, {}));
    compute_smoothing_group_normals(file);
    const std::vector<ObjPart> parts = group_into_parts(file);
    std::vector<glm::vec4> colors = convert_obj_colors(file.vertices);
    MtlLibrary library{context, file.material_libraries, make_default_material(!colors.empty())};
    Scene& scene = context.model.scene;
    const std::string file_name = context.path.stem().string();

    if (parts.empty()) {  // a file with only vertices is a point cloud
        const Mesh cloud{.positions = std::move(file.vertices.positions), .colors = std::move(colors)};
        add_object(scene, file_name, make_point_mesh(cloud, make_sequential_indices(cloud.positions.size())),
                   library.get_material_index(""));
        apply_local_origin(context.model, origin, has_residuals);
        return;
    }
    std::vector<Mesh> meshes(parts.size());
    tbb::parallel_for(size_t{0}, parts.size(), [&](size_t i) {
        context.report_geometry_progress(0.8);
        meshes[i] = build_obj_part(parts[i], file.vertices, colors);
    });
    for (size_t i = 0; i < parts.size(); ++i)
        add_object(scene, parts[i].object.empty() ? file_name : parts[i].object, std::move(meshes[i]),
                   library.get_material_index(parts[i].material));
    apply_local_origin(context.model, origin, has_residuals);
    context.load_requested_images();
    choose_alpha_modes(scene);
}

}  // namespace clview::detail
