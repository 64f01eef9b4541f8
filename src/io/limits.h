// Size limits for input files, documented in docs/formats.md.
#pragma once

#include <string_view>

#include <fmt/core.h>

#include "core/error.h"
#include "core/types.h"

namespace clview::detail {

inline constexpr u64 max_model_file_bytes = u64{16} << 30;
inline constexpr u64 max_mesh_elements = 250'000'000;  // vertices or triangles
inline constexpr u64 max_polygon_vertices = 65'535;
inline constexpr u64 max_instances = 4'000'000;
inline constexpr u64 max_node_depth = 1000;
inline constexpr u64 max_image_side = 65'535;
inline constexpr u64 max_image_pixels = u64{1} << 28;

// `quantity` is a noun phrase such as "vertex count".
inline void check_limit(u64 count, u64 limit, std::string_view quantity) {
    if (count > limit) throw Error{fmt::format("{} is {}; expected at most {}.", quantity, count, limit)};
}

}  // namespace clview::detail
