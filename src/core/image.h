#pragma once

#include <vector>

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec4.hpp>

#include "core/types.h"

namespace clview::detail {

// Row-major, top row first. Alpha is not premultiplied.
template <typename Pixel>
struct Image {
    Size size;
    std::vector<Pixel> pixels;

    Image() = default;
    explicit Image(Size image_size, Pixel fill = Pixel{0}) : size{image_size}, pixels(image_size.get_area(), fill) {}

    [[nodiscard]] Pixel& at(int x, int y) { return pixels[static_cast<size_t>(y) * size.width + x]; }
    [[nodiscard]] const Pixel& at(int x, int y) const { return pixels[static_cast<size_t>(y) * size.width + x]; }
};

using ByteImage = Image<glm::u8vec4>;
using FloatImage = Image<glm::vec4>;

}  // namespace clview::detail
