#pragma once

#include <cstddef>
#include <cstdint>

#include "shared/layout.h"

namespace clview::detail {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u64 = std::uint64_t;
using std::size_t;

struct Size {
    int width = 0;
    int height = 0;

    [[nodiscard]] size_t get_area() const { return static_cast<size_t>(width) * static_cast<size_t>(height); }
    bool operator==(const Size&) const = default;
};

}  // namespace clview::detail
