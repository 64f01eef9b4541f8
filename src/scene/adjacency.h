// Connectivity of triangle lists. Half-edge 3 t + i of triangle t leads from its vertex i to its vertex (i + 1) % 3.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <span>
#include <vector>

#include <tbb/parallel_for.h>

#include "core/types.h"

namespace clview::detail {

inline constexpr u32 no_half_edge = ~0U;

constexpr u32 get_next_half_edge(u32 edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
constexpr u32 get_previous_half_edge(u32 edge) { return edge % 3 == 0 ? edge + 2 : edge - 1; }

// The bits of `value`, with -0 mapped to 0.
inline u32 get_float_key(float value) { return std::bit_cast<u32>(value + 0.0f); }

// For each index below `count`, the lowest index with an equal get_key(index), which is a std::array of u32.
// Uses a lock-free hash table; the result does not depend on the scheduling.
template <typename GetKey>
std::vector<u32> find_first_duplicates(size_t count, const GetKey& get_key) {
    constexpr u32 empty_slot = ~0U;
    std::vector<u32> table(count + count / 2 + 1, empty_slot);
    std::vector<u32> result(count);  // holds slot indices until the last loop
    const auto insert_index = [&](u32 index, u32 slot) {
        const auto key = get_key(index);
        for (;; slot = slot + 1 == table.size() ? 0 : slot + 1) {
            const std::atomic_ref entry{table[slot]};
            u32 stored = entry.load();
            if (stored == empty_slot && entry.compare_exchange_strong(stored, index)) return slot;
            if (get_key(stored) != key) continue;
            while (index < stored && !entry.compare_exchange_weak(stored, index)) {
            }
            return slot;
        }
    };
    const tbb::blocked_range<u32> indices{0, static_cast<u32>(count), 1U << 14U};
    tbb::parallel_for(indices, [&](const auto& range) {
        constexpr u32 prefetch_count = 64;
        for (u32 begin = range.begin(); begin < range.end(); begin += prefetch_count) {
            const u32 end = std::min(begin + prefetch_count, range.end());
            for (u32 index = begin; index < end; ++index) {
                u64 hash = 0;
                for (const u32 word : get_key(index)) hash = (std::rotl(hash, 32) ^ word) * 0x9E3779B97F4A7C15;
                result[index] = static_cast<u32>((hash >> 32U) * table.size() >> 32U);
                __builtin_prefetch(&table[result[index]]);
            }
            for (u32 index = begin; index < end; ++index) result[index] = insert_index(index, result[index]);
        }
    });
    tbb::parallel_for(indices, [&](const auto& range) {
        for (u32 index = range.begin(); index < range.end(); ++index) result[index] = table[result[index]];
    });
    return result;
}

// For each half-edge, one between the same vertices in the opposite direction, or no_half_edge. The relation is
// symmetric. Triangles that repeat a vertex have no neighbours.
std::vector<u32> find_twin_half_edges(std::span<const u32> start_vertices);

// A fan is a maximal sequence of half-edges that start at one vertex and whose triangles are connected through `twins`.
// If `edge` is the lowest of its fan, fills `fan` and returns true, so that a parallel loop visits each fan once.
bool collect_fan(std::span<const u32> twins, u32 edge, std::vector<u32>& fan);

// Calls visit_fan(std::span<const u32>) once for each fan, from several threads. The fan's lowest half-edge is first.
template <typename VisitFan>
void visit_fans(std::span<const u32> twins, const VisitFan& visit_fan) {
    tbb::parallel_for(tbb::blocked_range<u32>{0, static_cast<u32>(twins.size()), 4096}, [&](const auto& range) {
        std::vector<u32> fan;
        for (u32 edge = range.begin(); edge < range.end(); ++edge)
            if (collect_fan(twins, edge, fan)) visit_fan(std::span<const u32>{fan});
    });
}

// Removes the twins of the half-edges for which is_seam(edge, twin) holds. It must be symmetric.
template <typename IsSeam>
void cut_seams(std::span<u32> twins, const IsSeam& is_seam) {
    tbb::parallel_for(tbb::blocked_range<u32>{0, static_cast<u32>(twins.size()), 4096}, [&](const auto& range) {
        for (u32 edge = range.begin(); edge < range.end(); ++edge)
            if (twins[edge] != no_half_edge && is_seam(edge, twins[edge])) twins[edge] = no_half_edge;
    });
}

}  // namespace clview::detail
