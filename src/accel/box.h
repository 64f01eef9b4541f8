#pragma once

#include <cmath>

#include <glm/common.hpp>
#include <glm/vec3.hpp>

namespace clview::detail {

struct Box {
    glm::vec3 low{INFINITY};
    glm::vec3 high{-INFINITY};

    void grow(glm::vec3 point) { *this = merge({point, point}); }
    [[nodiscard]] Box merge(const Box& other) const { return {glm::min(low, other.low), glm::max(high, other.high)}; }
    [[nodiscard]] Box intersect(const Box& other) const {
        return {glm::max(low, other.low), glm::min(high, other.high)};
    }

    [[nodiscard]] float get_half_area() const {
        const glm::vec3 extent = glm::max(high - low, 0.0F);
        return extent.x * extent.y + extent.y * extent.z + extent.z * extent.x;
    }

    bool operator==(const Box&) const = default;
};

}  // namespace clview::detail
