// A scene whose pixel values are known analytically.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "core/image.h"

namespace clview::detail {

// Writes cards.obj into the scratch directory: two diffuse unit squares in the plane z = 0, facing +Z. "left" is red
// and centered on x = -0.75; "right" is green and centered on x = 0.75. Under `--env 1,1,1` each renders as its albedo,
// 0.5.
void write_cards(const std::string& name = "cards.obj");

// Arguments that render the cards under `--env 1,1,1` from (0, 0, 4), with the image 4 units high at z = 0, followed by
// `extra_arguments`.
std::vector<std::string> make_cards_arguments(const std::vector<std::string>& extra_arguments);

// The maximum absolute difference over all channels; infinite if the sizes differ.
template <typename Pixel>
float compute_max_difference(const Image<Pixel>& a, const Image<Pixel>& b) {
    if (a.size != b.size) return std::numeric_limits<float>::infinity();
    float max_difference = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i)
        for (int channel = 0; channel < 4; ++channel)
            max_difference = std::max(max_difference, std::abs(static_cast<float>(a.pixels[i][channel]) -
                                                               static_cast<float>(b.pixels[i][channel])));
    return max_difference;
}

}  // namespace clview::detail
