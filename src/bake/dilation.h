#pragma once

#include "device_scene/bake_map.h"

namespace clview::detail {

// Dilates UV islands by `padding_texels`, so that texture filtering does not read black at seams. The remaining texels
// are set to `fill_value`. An empty `image` is unchanged.
template <typename Pixel>
void dilate_uv_islands(Image<Pixel>& image, const BakeMap& map, int padding_texels, Pixel fill_value);

}  // namespace clview::detail
