#pragma once

#include <optional>

#include <glm/vec2.hpp>

namespace clview::detail {

// Mouse state for user kernels.
struct PointerState {
    std::optional<glm::vec2> position;  // in [0, 1], origin at the top left; empty over the panel
    bool is_left_down = false;
    bool is_right_down = false;
    bool is_picking = false;

    bool operator==(const PointerState&) const = default;
    void serialize(auto& archive) { archive(position, is_left_down, is_right_down, is_picking); }
};

}  // namespace clview::detail
