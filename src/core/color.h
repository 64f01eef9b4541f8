#pragma once

#include <array>
#include <cmath>

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace clview::detail {

inline float luminance(glm::vec3 linear) { return 0.2126f * linear.r + 0.7152f * linear.g + 0.0722f * linear.b; }

inline float linear_from_srgb(float encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : std::pow((encoded + 0.055f) / 1.055f, 2.4f);
}

inline float srgb_from_linear(float linear) {
    return linear <= 0.0031308f ? linear * 12.92f : 1.055f * std::pow(linear, 1 / 2.4f) - 0.055f;
}

inline float linear_from_srgb_byte(glm::uint8 encoded) {
    static const std::array<float, 256> table = [] {
        std::array<float, 256> values{};
        for (int i = 0; i < 256; ++i) values[i] = linear_from_srgb(static_cast<float>(i) / 255);
        return values;
    }();
    return table[encoded];
}

// Alpha is already linear.
inline glm::vec4 linear_from_srgb_texel(glm::u8vec4 texel) {
    return {linear_from_srgb_byte(texel.r), linear_from_srgb_byte(texel.g), linear_from_srgb_byte(texel.b),
            static_cast<float>(texel.a) / 255};
}

}  // namespace clview::detail
