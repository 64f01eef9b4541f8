#pragma once

#include <array>
#include <string>

#include "core/types.h"

namespace clview::detail {

// The size of an NDRange, a work group or a resource, in one to three dimensions.
struct Extent {
    std::array<size_t, 3> lengths{1, 1, 1};
    size_t dimensions = 1;

    [[nodiscard]] size_t get_item_count() const { return lengths[0] * lengths[1] * lengths[2]; }
    [[nodiscard]] Size to_size() const { return {static_cast<int>(lengths[0]), static_cast<int>(lengths[1])}; }
    bool operator==(const Extent&) const = default;
};

Extent make_2d_extent(Size size);

// "N", "WxH" or "WxHxD".
std::string to_string(const Extent& extent);

}  // namespace clview::detail
