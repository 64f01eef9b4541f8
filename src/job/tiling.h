// Divides a large image into tiles.
#pragma once

#include <algorithm>

#include <glm/vec2.hpp>

#include "core/image.h"

namespace clview::detail {

struct Tile {
    glm::ivec2 origin;
    Size size;
    glm::ivec2 film_origin;  // the tile's film extends beyond it by Tiling::margin
    Size film_size;
};

struct Tiling {
    Size size;  // of the whole image
    int side = 1;
    int margin = 0;

    [[nodiscard]] int get_tile_count() const;
    [[nodiscard]] Tile get_tile(int index) const;  // row-major, from the top

    // Copies `tile_image` without its margin into `image`, which is allocated black on first use. Ignores an empty
    // tile_image.
    template <typename Pixel>
    void paste_tile(Image<Pixel>& image, int index, Image<Pixel> tile_image) const {
        if (tile_image.pixels.empty()) return;
        if (get_tile_count() == 1) {
            image = std::move(tile_image);
            return;
        }
        if (image.pixels.empty()) image = Image<Pixel>{size};
        const Tile tile = get_tile(index);
        const glm::ivec2 offset = tile.origin - tile.film_origin;
        for (int y = 0; y < tile.size.height; ++y)
            std::copy_n(&tile_image.at(offset.x, offset.y + y), tile.size.width,
                        &image.at(tile.origin.x, tile.origin.y + y));
    }

    bool operator==(const Tiling&) const = default;
};

}  // namespace clview::detail
