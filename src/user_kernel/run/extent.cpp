#include "user_kernel/run/extent.h"

#include <span>

#include <fmt/core.h>

#include "core/text.h"

namespace clview::detail {

Extent make_2d_extent(Size size) { return {{static_cast<size_t>(size.width), static_cast<size_t>(size.height), 1}, 2}; }

std::string to_string(const Extent& extent) {
    return join_text(std::span{extent.lengths}.first(extent.dimensions), "x");
}

}  // namespace clview::detail
