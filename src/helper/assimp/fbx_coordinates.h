// Rewrites the double-precision coordinates of a binary FBX 7.x file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace clview::detail {

inline bool is_binary_fbx(std::string_view bytes) { return bytes.starts_with("Kaydara FBX Binary"); }

// A copy of `bytes` with `transform` applied to each component of the vertices, translations, pivots and offsets.
// Null if `bytes` is malformed.
std::optional<std::string> transform_fbx_coordinates(std::string_view bytes,
                                                     const std::function<double(double)>& transform);

}  // namespace clview::detail
