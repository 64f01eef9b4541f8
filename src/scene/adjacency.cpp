#include "scene/adjacency.h"

namespace clview::detail {

std::vector<u32> find_twin_half_edges(std::span<const u32> start_vertices) {
    const std::vector<u32> first_edges = find_first_duplicates(start_vertices.size(), [&](u32 edge) {
        const u32 from = start_vertices[edge];
        const u32 to = start_vertices[get_next_half_edge(edge)];
        const u32 apex = start_vertices[get_previous_half_edge(edge)];
        const bool is_degenerate = from == to || from == apex || to == apex;
        return is_degenerate ? std::array{edge, no_half_edge} : std::array{std::min(from, to), std::max(from, to)};
    });
    std::vector<u32> twins(start_vertices.size(), no_half_edge);
    for (u32 edge = 0; edge < twins.size(); ++edge) {
        const u32 first = first_edges[edge];
        if (twins[first] != no_half_edge || start_vertices[first] == start_vertices[edge]) continue;
        twins[first] = edge;
        twins[edge] = first;
    }
    return twins;
}

// Alternating between both directions bounds the total cost for a fan of n half-edges by n log n.
bool collect_fan(std::span<const u32> twins, u32 edge, std::vector<u32>& fan) {
    fan.assign(1, edge);
    u32 left = edge;
    u32 right = edge;
    while (left != no_half_edge || right != no_half_edge) {
        if (left != no_half_edge) {
            left = twins[get_previous_half_edge(left)];
            if (left < edge) return false;
            if (left != no_half_edge && left == right) return true;
            if (left != no_half_edge) fan.push_back(left);
        }
        if (right != no_half_edge) {
            right = twins[right] == no_half_edge ? no_half_edge : get_next_half_edge(twins[right]);
            if (right < edge) return false;
            if (right != no_half_edge && left == right) return true;
            if (right != no_half_edge) fan.push_back(right);
        }
    }
    return true;
}

}  // namespace clview::detail
