#include "io/video/media_properties.h"

#include <algorithm>

#include <glm/vec3.hpp>

namespace clview::detail {

bool needs_linear_image(const fs::path& path, const MediaProperties& properties) {
    const std::string extension = get_lower_extension(path);
    return extension == ".exr" || (extension == ".png" && properties.sample_type == SampleType::uint16);
}

void convert_alpha_for_file(FloatImage& image, const fs::path& path, const MediaProperties& properties) {
    const bool is_exr = get_lower_extension(path) == ".exr";
    if (!is_exr && !properties.has_alpha)
        for (glm::vec4& pixel : image.pixels) pixel.a = 1;
    if (!is_exr || !properties.has_alpha) return;
    for (glm::vec4& pixel : image.pixels)  // the inverse of unpremultiply_alpha
        if (pixel.a < 1 && (pixel.a > 0 || !properties.has_additive_pixels))
            pixel = {glm::vec3{pixel} * std::max(pixel.a, 0.0f), pixel.a};
}

}  // namespace clview::detail
