#pragma once

#include "scene/scene.h"

namespace clview::detail {

struct FittedTextures {
    std::vector<std::shared_ptr<const ByteImage>> sources;
    std::vector<std::shared_ptr<const ByteImage>> images;  // an image that is not downsampled aliases its source
    std::string warning;                                   // empty if no image is downsampled
};

// Repeatedly halves the resolution of the largest image, until the total is at most `max_bytes` or all are 1x1.
FittedTextures fit_textures(const Scene& scene, u64 max_bytes);

u64 count_image_bytes(const std::vector<std::shared_ptr<const ByteImage>>& images);

}  // namespace clview::detail
