#include "bake/dilation.h"

#include <array>
#include <utility>

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

namespace clview::detail {

template <typename Pixel>
void dilate_uv_islands(Image<Pixel>& image, const BakeMap& map, int padding_texels, Pixel fill_value) {
    if (image.pixels.empty()) return;
    const auto [width, height] = image.size;
    std::vector<bool> filled(image.pixels.size());
    std::vector<int> frontier;
    for (size_t i = 0; i < filled.size(); ++i) {
        filled[i] = map.triangles.pixels[i] != EMPTY_TEXEL;
        if (filled[i])
            frontier.push_back(static_cast<int>(i));
        else
            image.pixels[i] = fill_value;
    }
    // Edge neighbors precede diagonal ones, so that a texel copies its nearest neighbor.
    constexpr std::array<glm::ivec2, 8> steps{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}};
    for (int ring = 0; ring < padding_texels && !frontier.empty(); ++ring) {
        std::vector<int> next;
        for (const glm::ivec2 step : steps) {
            for (const int from : frontier) {
                const int x = from % width + step.x, y = from / width + step.y, to = y * width + x;
                if (x < 0 || y < 0 || x >= width || y >= height || filled[to]) continue;
                filled[to] = true;
                image.pixels[to] = image.pixels[from];
                next.push_back(to);
            }
        }
        frontier = std::move(next);
    }
}

template void dilate_uv_islands(ByteImage&, const BakeMap&, int, glm::u8vec4);
template void dilate_uv_islands(FloatImage&, const BakeMap&, int, glm::vec4);

}  // namespace clview::detail
