#include "io/video/pixel_format.h"

#include <map>

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"

namespace clview::detail {
namespace {

constexpr PixelFormat make_float_format(int channels, int bits) {
    return {.channels = channels, .bits = bits, .is_float = true, .srgb = false};
}

}  // namespace

PixelFormat parse_pixel_format(std::string_view name) {
    static const std::map<std::string, PixelFormat, std::less<>> formats{
        {"monob", {1, 1}},
        {"monow", {.channels = 1, .bits = 1, .inverted = true}},
        {"gray1", {1, 1}},
        {"gray2", {1, 2}},
        {"gray4", {1, 4}},
        {"gray", {1, 8}},
        {"gray8", {1, 8}},
        {"gray16", {1, 16}},
        {"gray32", {1, 32}},
        {"grayf32", make_float_format(1, 32)},
        {"rgb24", {3, 8}},
        {"bgr24", {.channels = 3, .bgr = true}},
        {"rgba", {4, 8}},
        {"bgra", {.bgr = true}},
        {"rgb48", {3, 16}},
        {"rgba64", {4, 16}},
        {"rgbf32", make_float_format(3, 32)},
        {"rgbaf16", make_float_format(4, 16)},
        {"rgbaf32", make_float_format(4, 32)},
    };
    std::string stem = to_lower_case(trim_whitespace(name));
    const bool big_endian = stem.ends_with("be");
    if (big_endian || stem.ends_with("le")) stem.resize(stem.size() - 2);
    const auto found = formats.find(stem);
    if (found == formats.end()) {
        std::vector<std::string_view> names;
        names.reserve(formats.size());
        for (const auto& format : formats) names.emplace_back(format.first);
        throw UsageError{fmt::format("'{}' is not a pixel format.", name),
                         Hint{fmt::format("Use one of {}; add be for big-endian samples.", join_text(names, ", "))}};
    }
    PixelFormat format = found->second;
    format.big_endian = big_endian && format.bits > 8;
    return format;
}

std::optional<PixelFormat> find_pixel_format(NumberType type) {
    if (type.lane_count > 4) return std::nullopt;
    if (!type.is_float() && type.scalar_bytes == 4)
        return type.lane_count == 1 ? std::optional{display_rgba} : std::nullopt;
    if (!type.is_float() && (type.kind != 'u' || type.scalar_bytes == 8)) return std::nullopt;
    return PixelFormat{.channels = type.lane_count,
                       .bits = 8 * type.scalar_bytes,
                       .is_float = type.is_float(),
                       .srgb = !type.is_float(),
                       .padded = type.lane_count == 3};
}

}  // namespace clview::detail
