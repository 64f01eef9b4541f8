#include "job/tiling.h"

#include <glm/common.hpp>

namespace clview::detail {

int Tiling::get_tile_count() const { return ((size.width + side - 1) / side) * ((size.height + side - 1) / side); }

Tile Tiling::get_tile(int index) const {
    const int column_count = (size.width + side - 1) / side;
    const glm::ivec2 image_size{size.width, size.height};
    const glm::ivec2 low = glm::ivec2{index % column_count, index / column_count} * side,
                     high = glm::min(low + side, image_size);
    const glm::ivec2 film_low = glm::max(low - margin, 0), film_high = glm::min(high + margin, image_size);
    return {low, {high.x - low.x, high.y - low.y}, film_low, {film_high.x - film_low.x, film_high.y - film_low.y}};
}

}  // namespace clview::detail
