#include "api/conversions.h"

#include <fmt/core.h>

#include "core/error.h"
#include "io/limits.h"

namespace clview::detail {
namespace {

template <typename To, typename From>
To convert_camera(const From& camera, auto convert_vector) {
    return {.eye = convert_vector(camera.eye),
            .target = convert_vector(camera.target),
            .up = convert_vector(camera.up),
            .fov_y_degrees = camera.fov_y_degrees,
            .orthographic = camera.orthographic,
            .aperture = camera.aperture,
            .focus_distance = camera.focus_distance,
            .near_distance = camera.near_distance};
}

template <typename Pixel, typename Value>
Image<Pixel> expand_channels(const BasicImage<Value>& image, std::string_view name, Pixel fill) {
    constexpr int max_side = max_image_side;
    if (image.width < 1 || image.height < 1 || image.width > max_side || image.height > max_side)
        throw UsageError{fmt::format("{} has width {} and height {}; expected 1 to {} for each.", name, image.width,
                                     image.height, max_side)};
    const Size size{image.width, image.height};
    if (const size_t expected = size.get_area() * image.channel_count; image.values.size() != expected)
        throw UsageError{fmt::format("{} has {} values; expected {} for {}x{} pixels of {} channels.", name,
                                     image.values.size(), expected, image.width, image.height, image.channel_count)};
    Image<Pixel> result{size, fill};
    const Value* value = image.values.data();
    for (Pixel& pixel : result.pixels)
        for (int channel = 0; channel < image.channel_count; ++channel) pixel[channel] = *value++;
    return result;
}

template <typename Pixel>
BasicImage<typename Pixel::value_type> select_channels(const Image<Pixel>& image, int channel_count) {
    if (image.pixels.empty()) return {};
    BasicImage<typename Pixel::value_type> result{image.size.width, image.size.height, channel_count};
    result.values.resize(image.pixels.size() * channel_count);
    auto* value = result.values.data();
    for (const Pixel& pixel : image.pixels)
        for (int channel = 0; channel < channel_count; ++channel) *value++ = pixel[channel];
    return result;
}

}  // namespace

Camera to_internal(const clview::Camera& camera) { return convert_camera<Camera>(camera, to_glm); }

clview::Camera to_public(const Camera& camera) {
    return convert_camera<clview::Camera>(camera, [](glm::dvec3 vector) { return to_public(vector); });
}

FloatImage to_internal(const clview::Image& image, std::string_view name) {
    if (image.empty()) throw UsageError{fmt::format("{} is empty.", name)};
    if (image.channel_count != 1 && image.channel_count != 3 && image.channel_count != 4)
        throw UsageError{fmt::format("{} has channel_count {}; expected 1, 3 or 4.", name, image.channel_count)};
    return expand_channels(image, name, glm::vec4{0, 0, 0, 1});
}

ByteImage to_internal(const SrgbImage& image, std::string_view name) {
    if (image.empty()) throw UsageError{fmt::format("{} is empty.", name)};
    if (image.channel_count != 3 && image.channel_count != 4)
        throw UsageError{fmt::format("{} has channel_count {}; expected 3 or 4.", name, image.channel_count)};
    return expand_channels(image, name, glm::u8vec4{0, 0, 0, 255});
}

clview::Image to_public(const FloatImage& image, int channel_count) { return select_channels(image, channel_count); }

SrgbImage to_public(const ByteImage& image) { return select_channels(image, 4); }

}  // namespace clview::detail
