#include "io/image/color_space.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <lcms2.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <glm/glm.hpp>

#include "core/color.h"

namespace clview::detail {
namespace {

constexpr glm::dvec2 d65_white{0.3127, 0.3290};
constexpr glm::dvec2 illuminant_c_white{0.310, 0.316};
constexpr Chromaticities srgb_chromaticities{{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}, d65_white};
constexpr float reference_white_nits = 203;

glm::dvec3 get_xyz(glm::dvec2 xy) { return {xy.x, xy.y, 1 - xy.x - xy.y}; }

// The matrix from RGB to Bradford cone responses, scaled so that the white point is (1, 1, 1).
glm::dmat3 compute_cone_matrix(const Chromaticities& chromaticities) {
    const glm::dmat3 cone_from_xyz{0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296};
    const glm::dmat3 primaries{get_xyz(chromaticities.red), get_xyz(chromaticities.green),
                               get_xyz(chromaticities.blue)};
    const glm::dvec3 white = get_xyz(chromaticities.white);
    const glm::dvec3 weights = glm::inverse(primaries) * white;
    glm::dmat3 matrix;
    for (int i = 0; i < 3; ++i) matrix[i] = cone_from_xyz * primaries[i] * weights[i] / (cone_from_xyz * white);
    return matrix;
}

// The PQ EOTF and the inverse HLG OETF are those of ITU-R BT.2100.
float decode_transfer(const ColorSpace& space, float encoded) {
    if (space.transfer == TransferFunction::power) return std::pow(encoded, space.exponent);
    if (space.transfer == TransferFunction::pq) {
        const double root = std::pow(double{encoded}, 1 / 78.84375);
        const double ratio = std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root);
        return static_cast<float>(10000 * std::pow(ratio, 1 / 0.1593017578125)) / reference_white_nits;
    }
    if (space.transfer == TransferFunction::hlg)
        return encoded <= 0.5f ? encoded * encoded / 3
                               : (std::exp((encoded - 0.55991073f) / 0.17883277f) + 0.28466892f) / 12;
    return linear_from_srgb(encoded);
}

// For a display with a peak of 1000 cd/m^2, whose system gamma is 1.2.
glm::vec3 apply_hlg_ootf(glm::vec3 color) {
    return color * (std::pow(std::max(luminance(color), 0.0f), 0.2f) * 1000 / reference_white_nits);
}

// The identity below `knee`; above it, the largest component approaches 1 and the ratios of the components are kept.
glm::vec3 compress_highlights(glm::vec3 color) {
    constexpr float knee = 0.75f;
    const float peak = std::max({color.r, color.g, color.b});
    return peak <= knee ? color : color * ((1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee)) / peak);
}

using IccProfile = std::unique_ptr<void, cmsBool (*)(cmsHPROFILE)>;

IccProfile create_working_space_profile() {
    const auto get_xyy = [](glm::dvec2 xy) { return cmsCIExyY{xy.x, xy.y, 1}; };
    const cmsCIExyY white = get_xyy(d65_white);
    const cmsCIExyYTRIPLE primaries{get_xyy(srgb_chromaticities.red), get_xyy(srgb_chromaticities.green),
                                    get_xyy(srgb_chromaticities.blue)};
    const std::unique_ptr<cmsToneCurve, void (*)(cmsToneCurve*)> linear{cmsBuildGamma(nullptr, 1), cmsFreeToneCurve};
    const std::array curves{linear.get(), linear.get(), linear.get()};
    return {cmsCreateRGBProfile(&white, &primaries, curves.data()), cmsCloseProfile};
}

}  // namespace

std::optional<glm::mat3> compute_primaries_matrix(const Chromaticities& chromaticities) {
    const glm::mat3 matrix{glm::inverse(compute_cone_matrix(srgb_chromaticities)) *
                           compute_cone_matrix(chromaticities)};
    if (!std::isnormal(glm::determinant(matrix))) return std::nullopt;
    constexpr float rounding_tolerance = 2e-3f;
    for (int i = 0; i < 3; ++i)
        if (glm::distance(matrix[i], glm::mat3{1}[i]) > rounding_tolerance) return matrix;
    return std::nullopt;
}

ColorSpace get_cicp_color_space(int primaries_code, int transfer_code) {
    constexpr int unspecified_code = 2;
    constexpr int bt2020_code = 9;
    static const std::map<int, Chromaticities> primaries{
        {4, {{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, illuminant_c_white}},        // NTSC 1953
        {8, {{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, illuminant_c_white}},  // film
        {bt2020_code, {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, d65_white}},
        {11, {{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}, {0.314, 0.351}}},  // DCI-P3
        {12, {{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}, d65_white}}};      // Display P3
    static const std::map<int, TransferFunction> transfers{
        {8, TransferFunction::power}, {16, TransferFunction::pq}, {18, TransferFunction::hlg}};
    ColorSpace space;
    if (transfers.contains(transfer_code)) space.transfer = transfers.at(transfer_code);
    if (space.is_hdr() && primaries_code == unspecified_code) primaries_code = bt2020_code;
    if (primaries.contains(primaries_code))
        space.primaries_matrix = compute_primaries_matrix(primaries.at(primaries_code));
    return space;
}

ColorTransform::ColorTransform(const ColorSpace& space, int bit_depth, bool is_cmyk)
    : level_count_{size_t{1} << bit_depth}, is_cmyk_{is_cmyk} {
    if (!space.icc_profile.empty() && load_icc_profile(space.icc_profile)) {
        is_required_ = is_cmyk || !matches_srgb();
    } else {
        tabulate_transfer_function(space);
        is_required_ = !is_cmyk && (space.primaries_matrix || space.transfer != TransferFunction::srgb);
    }
}

void ColorTransform::tabulate_transfer_function(const ColorSpace& space) {
    transfer_ = space.transfer;
    const glm::mat3 matrix = space.primaries_matrix.value_or(glm::mat3{1});
    for (size_t level = 0; level < level_count_; ++level) {
        const float linear = decode_transfer(space, static_cast<float>(level) / static_cast<float>(level_count_ - 1));
        for (int channel = 0; channel < 3; ++channel) channel_tables_[channel].push_back(matrix[channel] * linear);
    }
}

// Returns false if the profile is invalid or describes other channels than the image has.
bool ColorTransform::load_icc_profile(const std::string& bytes) {
    const IccProfile profile{cmsOpenProfileFromMem(bytes.data(), static_cast<cmsUInt32Number>(bytes.size())),
                             cmsCloseProfile};
    if (!profile) return false;
    const bool is_gray = !is_cmyk_ && cmsGetColorSpace(profile.get()) == cmsSigGrayData;
    const cmsUInt32Number format = is_cmyk_ ? TYPE_CMYK_16_REV : is_gray ? TYPE_GRAY_16 | EXTRA_SH(3) : TYPE_RGBA_16;
    cmsHTRANSFORM const transform =
        cmsCreateTransform(profile.get(), format, create_working_space_profile().get(), TYPE_RGB_FLT,
                           INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOCACHE | cmsFLAGS_BLACKPOINTCOMPENSATION);
    if (transform == nullptr) return false;
    icc_transform_.reset(transform, cmsDeleteTransform);
    if (is_cmyk_ || cmsIsCLUT(profile.get(), INTENT_RELATIVE_COLORIMETRIC, LCMS_USED_AS_INPUT) != 0) return true;

    // Curves and a matrix are additive in the channels, and table lookups are much faster than lcms's float pipeline.
    for (int channel = 0; channel < 3; ++channel) {
        std::vector<glm::u16vec4> ramp(level_count_, glm::u16vec4{0});
        for (size_t level = 0; level < level_count_; ++level)
            ramp[level][channel] = static_cast<u16>(level * 65535 / (level_count_ - 1));
        std::vector<glm::vec3>& table = channel_tables_[channel];
        table.resize(level_count_);
        cmsDoTransform(transform, ramp.data(), table.data(), static_cast<cmsUInt32Number>(level_count_));
        const glm::vec3 black = channel == 0 ? glm::vec3{0} : table[0];
        for (glm::vec3& color : table) color -= black;
    }
    icc_transform_.reset();
    return true;
}

// Compares a grid of colours. The tolerance covers the quantisation in the common sRGB profiles.
bool ColorTransform::matches_srgb() const {
    constexpr std::array<size_t, 5> levels{0, 12, 60, 150, 255};
    const size_t scale = (level_count_ - 1) / 255;
    std::vector<glm::u16vec4> encoded;
    for (const size_t red : levels)
        for (const size_t green : levels)
            for (const size_t blue : levels) encoded.emplace_back(red * scale, green * scale, blue * scale, 0);
    std::vector<glm::vec4> linear(encoded.size());
    convert_pixels<glm::u16vec4>(encoded, linear);
    return std::ranges::equal(encoded, linear, [scale](glm::u16vec4 pixel, glm::vec4 color) {
        const glm::vec3 expected{linear_from_srgb_texel(glm::u8vec4{pixel / static_cast<u16>(scale)})};
        return glm::distance(glm::vec3{color}, expected) <= 3e-4f + 5e-3f * glm::length(expected);
    });
}

template <typename Pixel>
void ColorTransform::convert_pixels(std::span<const Pixel> encoded, std::span<glm::vec4> linear) const {
    const auto max_level = static_cast<float>(level_count_ - 1);
    const auto word_scale = static_cast<u16>(65535 / (level_count_ - 1));
    tbb::parallel_for(tbb::blocked_range<size_t>{0, encoded.size(), 4096}, [&](const auto& range) {
        for (size_t i = range.begin(); i < range.end(); ++i) {
            const Pixel pixel = encoded[i];
            glm::vec3 color{0};
            if (icc_transform_) {
                const glm::u16vec4 words = glm::u16vec4{pixel} * word_scale;
                cmsDoTransform(icc_transform_.get(), &words, &color, 1);
            } else {
                color = channel_tables_[0][pixel.r] + channel_tables_[1][pixel.g] + channel_tables_[2][pixel.b];
            }
            if (transfer_ == TransferFunction::hlg) color = compress_highlights(apply_hlg_ootf(color));
            if (transfer_ == TransferFunction::pq) color = compress_highlights(color);
            linear[i] = {color, is_cmyk_ ? 1 : static_cast<float>(pixel.a) / max_level};
        }
    });
}

template void ColorTransform::convert_pixels(std::span<const glm::u8vec4>, std::span<glm::vec4>) const;
template void ColorTransform::convert_pixels(std::span<const glm::u16vec4>, std::span<glm::vec4>) const;

}  // namespace clview::detail
