#include "scene/tangents.h"

#include <cmath>
#include <map>

#include <glm/geometric.hpp>

#include "scene/adjacency.h"

namespace clview::detail {
namespace {

u32 get_start_vertex(const Mesh& mesh, u32 edge) { return mesh.triangles[edge / 3][static_cast<int>(edge % 3)]; }

// The unit vector along the part of `vector` that is perpendicular to `normal`, or zero.
glm::dvec3 project_to_tangent_plane(glm::dvec3 vector, glm::dvec3 normal) {
    vector -= glm::dot(vector, normal) * normal;
    const double length = glm::length(vector);
    return length > 0 && std::isfinite(length) ? vector / length : glm::dvec3{0};
}

// The half-edges that share a tangent: fans of triangles whose UVs have the same orientation, around a vertex with
// the same position, normal and UV.
class TangentGroups {
public:
    TangentGroups(const Mesh& mesh, const std::vector<glm::vec2>& uvs)
        : signs_(mesh.triangles.size()), has_uv_area_(mesh.triangles.size()), groups_(3 * mesh.triangles.size()) {
        const std::vector<u32> welded = find_first_duplicates(mesh.positions.size(), [&](u32 vertex) {
            const glm::vec3 position = mesh.positions[vertex];
            const glm::vec3 normal = mesh.normals[vertex];
            return std::array{get_float_key(position.x),    get_float_key(position.y),   get_float_key(position.z),
                              get_float_key(normal.x),      get_float_key(normal.y),     get_float_key(normal.z),
                              get_float_key(uvs[vertex].x), get_float_key(uvs[vertex].y)};
        });
        std::vector<u32> start_vertices(groups_.size());
        for (u32 edge = 0; edge < groups_.size(); ++edge) start_vertices[edge] = welded[get_start_vertex(mesh, edge)];
        twins_ = find_twin_half_edges(start_vertices);
        find_signs(mesh, uvs);
        cut_seams(twins_, [&](u32 edge, u32 twin) { return signs_[edge / 3] != signs_[twin / 3]; });
        visit_fans(twins_, [&](std::span<const u32> fan) {
            for (const u32 edge : fan) groups_[edge] = fan.front();
        });
        // A triangle without a sign takes the tangents of other triangles at its vertices.
        std::vector<u32> vertex_groups(welded.size(), no_half_edge);
        for (u32 edge = 0; edge < groups_.size(); ++edge)
            if (u32& group = vertex_groups[start_vertices[edge]]; group == no_half_edge && signs_[edge / 3] != 0)
                group = groups_[edge];
        for (u32 edge = 0; edge < groups_.size(); ++edge)
            if (const u32 group = vertex_groups[start_vertices[edge]]; group != no_half_edge && signs_[edge / 3] == 0)
                groups_[edge] = group;
    }

    // The lowest half-edge of the group.
    [[nodiscard]] u32 get_group(u32 edge) const { return groups_[edge]; }

    // For each vertex of `mesh`, which has the constructor's triangles with at most one group at a vertex.
    [[nodiscard]] std::vector<glm::vec4> compute_tangents(const Mesh& mesh, const std::vector<glm::vec2>& uvs) const {
        std::vector<glm::vec3> group_tangents(groups_.size());
        visit_fans(twins_, [&](std::span<const u32> fan) {
            glm::dvec3 sum{0};
            for (const u32 edge : fan)
                if (has_uv_area_[edge / 3]) sum += compute_weighted_tangent(mesh, uvs, edge);
            group_tangents[fan.front()] = glm::length(sum) > 0 ? glm::normalize(sum) : glm::dvec3{1, 0, 0};
        });
        std::vector<glm::vec4> tangents(mesh.positions.size(), {1, 0, 0, 1});
        for (u32 edge = 0; edge < groups_.size(); ++edge)
            tangents[get_start_vertex(mesh, edge)] = {group_tangents[groups_[edge]],
                                                      signs_[groups_[edge] / 3] > 0 ? 1 : -1};
        return tangents;
    }

private:
    // The bitangent points towards smaller v. Triangles without UV area take the sign of a neighbour.
    void find_signs(const Mesh& mesh, const std::vector<glm::vec2>& uvs) {
        std::vector<u32> queue;
        for (u32 i = 0; i < signs_.size(); ++i) {
            const glm::uvec3 triangle = mesh.triangles[i];
            const glm::dvec2 a{uvs[triangle.y] - uvs[triangle.x]};
            const glm::dvec2 b{uvs[triangle.z] - uvs[triangle.x]};
            const double signed_area = a.y * b.x - a.x * b.y;
            const auto are_coincident = [&](u32 p, u32 q) { return mesh.positions[p] == mesh.positions[q]; };
            if (!(std::abs(signed_area) > 0) || are_coincident(triangle.x, triangle.y) ||
                are_coincident(triangle.y, triangle.z) || are_coincident(triangle.z, triangle.x))
                continue;
            signs_[i] = signed_area > 0 ? 1 : -1;
            has_uv_area_[i] = true;
            queue.push_back(i);
        }
        for (size_t i = 0; i < queue.size() && queue.size() < signs_.size(); ++i) {
            for (const u32 twin : std::span{twins_}.subspan(3 * size_t{queue[i]}, 3)) {
                if (twin == no_half_edge || signs_[twin / 3] != 0) continue;
                signs_[twin / 3] = signs_[queue[i]];
                queue.push_back(twin / 3);
            }
        }
    }

    // The triangle's direction of increasing u, times its angle at the vertex, both in the vertex's tangent plane.
    [[nodiscard]] glm::dvec3 compute_weighted_tangent(const Mesh& mesh, const std::vector<glm::vec2>& uvs,
                                                      u32 edge) const {
        const u32 vertex = get_start_vertex(mesh, edge);
        const u32 next = get_start_vertex(mesh, get_next_half_edge(edge));
        const u32 previous = get_start_vertex(mesh, get_previous_half_edge(edge));
        const glm::dvec3 normal{mesh.normals[vertex]};
        const glm::dvec3 to_next{mesh.positions[next] - mesh.positions[vertex]};
        const glm::dvec3 to_previous{mesh.positions[previous] - mesh.positions[vertex]};
        const glm::dvec3 direction =
            double{uvs[next].y - uvs[vertex].y} * to_previous - double{uvs[previous].y - uvs[vertex].y} * to_next;
        const double cosine =
            glm::dot(project_to_tangent_plane(to_next, normal), project_to_tangent_plane(to_previous, normal));
        return signs_[edge / 3] * std::acos(std::clamp(cosine, -1.0, 1.0)) *
               project_to_tangent_plane(direction, normal);
    }

    std::vector<u32> twins_;
    std::vector<int> signs_;  // of each triangle's bitangent; 0 if undefined
    std::vector<bool> has_uv_area_;
    std::vector<u32> groups_;
};

// Renumbers the triangles so that each vertex has one group. Returns the source of each vertex to append.
std::vector<u32> split_vertices_by_group(Mesh& mesh, const TangentGroups& groups) {
    std::vector<u32> first_groups(mesh.positions.size(), no_half_edge);
    std::map<std::pair<u32, u32>, u32> copies;
    std::vector<u32> sources;
    for (u32 edge = 0; edge < 3 * mesh.triangles.size(); ++edge) {
        u32& vertex = mesh.triangles[edge / 3][static_cast<int>(edge % 3)];
        const u32 group = groups.get_group(edge);
        if (first_groups[vertex] == no_half_edge) first_groups[vertex] = group;
        if (first_groups[vertex] == group) continue;
        const auto [copy, is_new] = copies.try_emplace({vertex, group}, mesh.positions.size() + sources.size());
        if (is_new) sources.push_back(vertex);
        vertex = copy->second;
    }
    return sources;
}

}  // namespace

void generate_tangents(Mesh& mesh, int uv_set, std::vector<MorphTarget>& targets, std::vector<JointSet>& joint_sets) {
    const std::vector<glm::vec2>& uvs = mesh.uvs.at(uv_set);
    const TangentGroups groups{mesh, uvs};
    const std::vector<u32> sources = split_vertices_by_group(mesh, groups);
    const auto append_copies = [&](auto& attribute) {
        if (attribute.empty()) return;
        attribute.reserve(attribute.size() + sources.size());
        for (const u32 source : sources) attribute.push_back(attribute[source]);
    };
    append_copies(mesh.positions);
    append_copies(mesh.normals);
    append_copies(mesh.colors);
    for (std::vector<glm::vec2>& set : mesh.uvs) append_copies(set);
    for (JointSet& set : joint_sets) {
        append_copies(set.joints);
        append_copies(set.weights);
    }
    mesh.tangents = groups.compute_tangents(mesh, uvs);

    tbb::parallel_for(size_t{0}, targets.size(), [&](size_t index) {
        MorphTarget& target = targets[index];
        append_copies(target.positions);
        append_copies(target.normals);
        Mesh morphed{.positions = mesh.positions, .normals = mesh.normals, .triangles = mesh.triangles};
        for (size_t i = 0; i < target.positions.size(); ++i) morphed.positions[i] += target.positions[i];
        for (size_t i = 0; i < target.normals.size(); ++i)
            morphed.normals[i] = glm::normalize(morphed.normals[i] + target.normals[i]);
        const std::vector<glm::vec4> tangents = groups.compute_tangents(morphed, uvs);
        target.tangents.resize(tangents.size());
        for (size_t i = 0; i < tangents.size(); ++i) target.tangents[i] = tangents[i] - mesh.tangents[i];
    });
}

}  // namespace clview::detail
