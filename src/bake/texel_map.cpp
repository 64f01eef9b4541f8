#include "bake/texel_map.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"

namespace clview::detail {
namespace {

// UV unwrappers leave a few flipped slivers in most layouts.
constexpr double max_overlap_fraction = 0.005;

// A layout with a larger total area belongs to a tiling texture, and would be slow to rasterize.
constexpr double max_uv_area = 64;

using UvTriangle = std::array<glm::dvec2, 3>;

std::string get_object_name(const Scene& scene, size_t instance) {
    const std::string& name = scene.instances[instance].name;
    return name.empty() ? std::to_string(instance) : name;
}

std::string format_object_names(const Scene& scene, const std::vector<size_t>& instances) {
    std::vector<std::string> names;
    for (size_t i = 0; i < instances.size() && names.size() <= 8; ++i)
        if (const std::string name = "'" + get_object_name(scene, instances[i]) + "'";
            !std::ranges::contains(names, name))
            names.push_back(names.size() == 8 ? "and more" : name);
    return join_text(names, ", ");
}

std::vector<size_t> select_instances(const Scene& scene, const BakeSettings& settings,
                                     std::vector<std::string>& warnings) {
    const std::vector<std::string_view> requested_names = split_text(settings.objects, "\n");
    std::set<std::string_view> unknown_names{requested_names.begin(), requested_names.end()};
    std::vector<size_t> all, selected, without_uvs;
    bool has_other_set = false;
    for (size_t i = 0; i < scene.instances.size(); ++i) {
        all.push_back(i);
        const std::string name = get_object_name(scene, i);
        if (!requested_names.empty() && !std::ranges::contains(requested_names, name)) continue;
        unknown_names.erase(name);
        const Mesh& mesh = *scene.meshes[scene.instances[i].mesh];
        (mesh.uvs.at(settings.uv_set).empty() ? without_uvs : selected).push_back(i);
        has_other_set = has_other_set || !mesh.uvs.at(1 - settings.uv_set).empty();
    }
    if (!unknown_names.empty())
        throw UsageError{fmt::format("The model has no object '{}'.", *unknown_names.begin()),
                         Hint{fmt::format("Its objects are {}.", format_object_names(scene, all))}};
    if (without_uvs.empty()) return selected;
    const std::string message =
        fmt::format("UV set {} is missing on {}", settings.uv_set, format_object_names(scene, without_uvs));
    if (selected.empty() || !requested_names.empty())
        throw Error{message + ".", Hint{has_other_set ? fmt::format("Try --uv {}.", 1 - settings.uv_set)
                                                      : "Unwrap the model in a modelling program first."}};
    warnings.push_back(message + ", which will not be baked but still casts shadows and reflects light.");
    return selected;
}

UvTriangle get_uv_triangle(const PackedMesh& mesh, u32 triangle, int uv_set) {
    UvTriangle vertices;
    for (size_t i = 0; i < 3; ++i) {
        const u32 vertex = mesh.triangles[triangle].vertex_indices[i];
        vertices[i] = uv_set == 0 ? mesh.uvs[vertex]
                                  : glm::vec2{mesh.extras[vertex].second_uv[0], mesh.extras[vertex].second_uv[1]};
    }
    return vertices;
}

bool has_area(const PackedMesh& mesh, u32 triangle) {
    const auto get_vertex = [&](int i) {
        const float* position = mesh.vertices[mesh.triangles[triangle].vertex_indices[i]].position;
        return glm::vec3{position[0], position[1], position[2]};
    };
    return glm::length(glm::cross(get_vertex(1) - get_vertex(0), get_vertex(2) - get_vertex(0))) > 0;
}

// Returns the triangle's x range between `top` and `bottom`. Triangles that share an edge compute identical values for
// it.
glm::dvec2 compute_scanline_span(const UvTriangle& vertices, double top, double bottom) {
    glm::dvec2 span{INFINITY, -INFINITY};
    for (size_t i = 0; i < 3; ++i) {
        glm::dvec2 a = vertices[i], b = vertices[(i + 1) % 3];
        if (a.y > b.y) std::swap(a, b);
        if (a.y == b.y || a.y > bottom || b.y <= top) continue;
        for (const double y : {std::max(top, a.y), std::min(bottom, b.y)}) {
            const double x = a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);
            span = {std::min(span.x, x), std::max(span.y, x)};
        }
    }
    return span;
}

// Assigns each texel the triangle that covers its center or, if there is none, one that overlaps it.
class UvRasterizer {
public:
    explicit UvRasterizer(Image<u32>& triangles) : triangles_{triangles}, coverage_counts_(triangles.pixels.size()) {}

    u64 covered_count = 0;
    u64 overlap_count = 0;
    std::pair<u32, u32> overlapping_triangles;  // of the last overlap found

    void rasterize_triangle(UvTriangle vertices, u32 triangle) {
        constexpr double edge_epsilon = 1e-3;  // in texels; excludes edges on a texel boundary
        const glm::dvec2 shift = glm::floor(vertices[0]), size{triangles_.size.width, triangles_.size.height};
        for (glm::dvec2& vertex : vertices) vertex = (vertex - shift) * size;
        const auto [top, bottom] = std::minmax({vertices[0].y, vertices[1].y, vertices[2].y});
        for (auto y = static_cast<int>(std::floor(top + edge_epsilon)); y < bottom - edge_epsilon; ++y) {
            const glm::dvec2 conservative_span = compute_scanline_span(vertices, y, y + 1),
                             center_span = compute_scanline_span(vertices, y + 0.5, y + 0.5);
            if (conservative_span.x > conservative_span.y) continue;
            for (auto x = static_cast<int>(std::floor(conservative_span.x + edge_epsilon));
                 x < conservative_span.y - edge_epsilon; ++x)
                assign_texel(x, y, triangle,
                             x + 0.5 > center_span.x + edge_epsilon && x + 0.5 < center_span.y - edge_epsilon);
        }
    }

private:
    void assign_texel(int x, int y, u32 triangle, bool covers_center) {
        const auto wrap_coordinate = [](int value, int side) {
            return static_cast<size_t>((value % side + side) % side);
        };
        const size_t texel = wrap_coordinate(y, triangles_.size.height) * triangles_.size.width +
                             wrap_coordinate(x, triangles_.size.width);
        u32& owner = triangles_.pixels[texel];
        if (covers_center && coverage_counts_[texel] > 0) {
            overlap_count += std::exchange(coverage_counts_[texel], 2) == 1 ? 1 : 0;
            overlapping_triangles = {owner, triangle};
        } else if (covers_center) {
            owner = triangle;
            coverage_counts_[texel] = 1;
            ++covered_count;
        } else if (owner == EMPTY_TEXEL) {
            owner = triangle;
        }
    }

    Image<u32>& triangles_;
    std::vector<u8> coverage_counts_;  // triangles that cover the center, saturating at 2
};

}  // namespace

BakeMap rasterize_uv_layout(const Scene& scene, const PackedMesh& mesh, const BakeSettings& settings, Size size) {
    BakeMap map{{size.width, size.height, static_cast<u32>(settings.mode), static_cast<u32>(settings.uv_set),
                 settings.distance > 0 ? settings.distance : RAY_T_MAX},
                Image<u32>{size, EMPTY_TEXEL}};
    const std::vector<size_t> instances = select_instances(scene, settings, map.warnings);
    UvRasterizer rasterizer{map.triangles};
    double total_uv_area = 0;
    for (const size_t instance : instances) {
        for (u32 triangle = mesh.first_triangles[instance]; triangle < mesh.first_triangles[instance + 1]; ++triangle) {
            const UvTriangle vertices = get_uv_triangle(mesh, triangle, settings.uv_set);
            const glm::dvec2 u = vertices[1] - vertices[0], v = vertices[2] - vertices[0];
            const double area = 0.5 * std::abs(u.x * v.y - u.y * v.x);
            if (!(area > 1e-14) || !has_area(mesh, triangle)) continue;
            const glm::dvec2 extent = glm::max(glm::abs(u - v), glm::max(glm::abs(u), glm::abs(v)));
            total_uv_area += area;
            if (std::max(extent.x, extent.y) > 1.001 || total_uv_area > max_uv_area)
                throw Error{fmt::format("UV set {} overlaps itself on '{}': the UVs tile a texture.", settings.uv_set,
                                        get_object_name(scene, instance)),
                            Hint{"Baking requires a UV layout that maps each surface to unique texels."}};
            rasterizer.rasterize_triangle(vertices, triangle);
        }
    }
    if (total_uv_area == 0)
        throw Error{
            fmt::format("UV set {} has zero area on {}.", settings.uv_set, format_object_names(scene, instances)),
            Hint{"Unwrap the model in a modelling program first."}};
    if (rasterizer.overlap_count == 0 || settings.overlap) return map;

    const double overlap_fraction =
        static_cast<double>(rasterizer.overlap_count) / static_cast<double>(rasterizer.covered_count);
    const std::string overlap =
        fmt::format("UV set {} overlaps in {:.2g}% of its texels, for example on {}.", settings.uv_set,
                    std::min(100 * overlap_fraction, 99.0),
                    format_object_names(scene, {mesh.find_instance(rasterizer.overlapping_triangles.first),
                                                mesh.find_instance(rasterizer.overlapping_triangles.second)}));
    if (overlap_fraction > max_overlap_fraction)
        throw Error{overlap, Hint{"Choose another set with --uv, or one object with --object. For mirrored UVs, "
                                  "--allow-overlap bakes the first surface."}};
    map.warnings.push_back(overlap + "  Overlapping texels use the first surface.");
    return map;
}

}  // namespace clview::detail
