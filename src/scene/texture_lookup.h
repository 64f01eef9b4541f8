#pragma once

#include <glm/common.hpp>

#include "scene/scene.h"

namespace clview::detail {

// The nearest texel at `uv`, in [0, 1] and without sRGB decoding, for estimates on the host. Always wraps with repeat.
inline glm::vec4 sample_nearest_texel(const Scene& scene, const TextureRef& map, glm::vec2 uv) {
    const ByteImage& image = *scene.images[map.image];
    uv = glm::fract(map.image_from_uv * glm::vec3{uv, 1});
    if (!(uv.x < 1 && uv.y < 1)) return glm::vec4{0};
    const glm::ivec2 texel = glm::dvec2{uv} * glm::dvec2{image.size.width, image.size.height};
    return glm::vec4{image.at(texel.x, texel.y)} / 255.0F;
}

}  // namespace clview::detail
