#pragma once

#include "io/image/image_file.h"

namespace clview::detail {

// The properties of an input that an output keeps, as far as its format allows.
struct MediaProperties {
    SampleType sample_type = SampleType::uint8;
    bool has_alpha = false;
    bool has_additive_pixels = false;  // the format is premultiplied, so a colour with alpha 0 is emission
    double pixel_aspect_ratio = 1;     // width over height
};

// Whether the image file `path` is made from linear floats rather than display bytes: an EXR, or a 16-bit PNG.
bool needs_linear_image(const fs::path& path, const MediaProperties& properties);

// For such a file. `image` has straight alpha, which is meaningless unless properties.has_alpha.
void convert_alpha_for_file(FloatImage& image, const fs::path& path, const MediaProperties& properties);

}  // namespace clview::detail
