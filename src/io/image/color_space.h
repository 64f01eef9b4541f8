// Converts colours from a file's colour space to the working space: linear RGB with the primaries of sRGB.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>

#include "core/image.h"

namespace clview::detail {

// CIE xy coordinates.
struct Chromaticities {
    glm::dvec2 red;
    glm::dvec2 green;
    glm::dvec2 blue;
    glm::dvec2 white;
};

// The matrix to the working space, with Bradford adaptation of the white point. Returns nullopt if `chromaticities`
// are degenerate, or equal those of sRGB up to rounding.
std::optional<glm::mat3> compute_primaries_matrix(const Chromaticities& chromaticities);

enum class TransferFunction { srgb, power, pq, hlg };

// Defaults to sRGB.
struct ColorSpace {
    std::optional<glm::mat3> primaries_matrix;
    TransferFunction transfer = TransferFunction::srgb;
    float exponent = 1;       // of TransferFunction::power: linear = encoded ^ exponent
    std::string icc_profile;  // if valid, overrides the other fields

    [[nodiscard]] bool is_hdr() const { return transfer == TransferFunction::pq || transfer == TransferFunction::hlg; }
    [[nodiscard]] bool is_srgb() const {
        return !primaries_matrix && transfer == TransferFunction::srgb && icc_profile.empty();
    }
};

// From the ColourPrimaries and TransferCharacteristics code points of ITU-T H.273. The primaries and curves of SD and
// HD video count as sRGB, as do unknown code points.
ColorSpace get_cicp_color_space(int primaries_code, int transfer_code);

// Converts integer samples to the working space. Out-of-gamut colours get negative components. HDR is scaled so that
// 203 cd/m^2 is 1 (ITU-R BT.2408), and then tone mapped to [0, 1].
class ColorTransform {
public:
    // `bit_depth` is 8 or 16. With `is_cmyk`, a pixel's four samples are inverted CMYK, as in a JPEG.
    ColorTransform(const ColorSpace& space, int bit_depth, bool is_cmyk = false);

    // False if the space is equivalent to sRGB, or for CMYK without a valid profile.
    [[nodiscard]] bool is_required() const { return is_required_; }

    // The sample type must match `bit_depth`, and the spans have equal sizes. Runs in parallel.
    template <typename Pixel>
    void convert_pixels(std::span<const Pixel> encoded, std::span<glm::vec4> linear) const;

private:
    bool load_icc_profile(const std::string& bytes);
    void tabulate_transfer_function(const ColorSpace& space);
    [[nodiscard]] bool matches_srgb() const;

    size_t level_count_;
    bool is_cmyk_;
    bool is_required_ = false;
    TransferFunction transfer_ = TransferFunction::srgb;
    std::array<std::vector<glm::vec3>, 3> channel_tables_;  // a pixel's colour is the sum of its channels' entries
    std::shared_ptr<void> icc_transform_;                   // replaces channel_tables_ for a profile with a CLUT
};

}  // namespace clview::detail
