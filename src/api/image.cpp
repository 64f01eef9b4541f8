#include <clview/image.h>

#include <list>

#include <fmt/core.h>

#include "api/conversions.h"
#include "job/image_output.h"

namespace clview {
namespace {

// OpenEXR's conventions: Y is luminance, and Z is depth.
std::string get_exr_channel_names(const std::string& layer, int channel_count) {
    if (channel_count == 1) return layer == "depth" ? "Z" : "Y";
    return std::string{layer == "normal" ? "XYZW" : "RGBA"}.substr(0, channel_count);
}

}  // namespace

void save_image(const std::filesystem::path& path, const Image& image, const AovImages& aovs) {
    if (detail::get_lower_extension(path) != ".exr")
        throw UsageError{fmt::format("Cannot save a linear image as '{}': expected the extension .exr.", path.string()),
                         Hint{"For a PNG or JPEG, save RenderResult::display."}};
    std::list<detail::FloatImage> images{detail::to_internal(image, "The image")};
    std::vector<detail::ExrLayer> layers{{"", &images.back(), get_exr_channel_names("", image.channel_count)}};
    for (const auto& [name, aov] : aovs) {
        if (name.empty()) throw UsageError{"The name of an AOV is empty."};
        if (aov.width != image.width || aov.height != image.height)
            throw UsageError{fmt::format("The AOV '{}' is {}x{}; expected the image's size, {}x{}.", name, aov.width,
                                         aov.height, image.width, image.height)};
        images.push_back(detail::to_internal(aov, fmt::format("The AOV '{}'", name)));
        layers.push_back({name, &images.back(), get_exr_channel_names(name, aov.channel_count)});
    }
    detail::write_exr(path, layers);
}

void save_image(const std::filesystem::path& path, const SrgbImage& image) {
    const std::string extension = detail::get_lower_extension(path);
    if (extension != ".png" && extension != ".jpg" && extension != ".jpeg")
        throw UsageError{
            fmt::format("Cannot save an sRGB image as '{}': expected the extension .png or .jpg.", path.string())};
    detail::ByteImage bytes = detail::to_internal(image, "The image");
    if (extension != ".png") detail::composite_over_white(bytes);
    detail::write_image(path, bytes);
}

}  // namespace clview
