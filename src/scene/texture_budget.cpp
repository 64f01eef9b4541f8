#include "scene/texture_budget.h"

#include <algorithm>

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "core/color.h"
#include "core/text.h"

namespace clview::detail {
namespace {

// A box filter, applied in linear space if `is_srgb`.
ByteImage downsample_image(const ByteImage& image, Size size, bool is_srgb) {
    const auto get_first_texel = [](int texel, int from, int to) { return static_cast<int>(1LL * texel * from / to); };
    ByteImage downsampled{size};
    tbb::parallel_for(0, size.height, [&](int y) {
        const int top = get_first_texel(y, image.size.height, size.height);
        const int bottom = get_first_texel(y + 1, image.size.height, size.height);
        for (int x = 0; x < size.width; ++x) {
            const int left = get_first_texel(x, image.size.width, size.width);
            const int right = get_first_texel(x + 1, image.size.width, size.width);
            glm::dvec4 sum{0};
            for (int row = top; row < bottom; ++row)
                for (int column = left; column < right; ++column)
                    sum += is_srgb ? linear_from_srgb_texel(image.at(column, row))
                                   : glm::vec4{image.at(column, row)} / 255.0f;
            glm::vec4 mean = sum / (1.0 * (bottom - top) * (right - left));
            for (int channel = 0; is_srgb && channel < 3; ++channel) mean[channel] = srgb_from_linear(mean[channel]);
            downsampled.at(x, y) = 255.0f * mean + 0.5f;
        }
    });
    return downsampled;
}

bool is_color_texture(const Scene& scene, int image) {
    return std::ranges::any_of(scene.materials, [&](const Material& material) {
        return material.base_color_map.image == image || material.emission_map.image == image ||
               material.specular_color_map.image == image || material.sheen_color_map.image == image;
    });
}

}  // namespace

u64 count_image_bytes(const std::vector<std::shared_ptr<const ByteImage>>& images) {
    u64 bytes = 0;
    for (const auto& image : images) bytes += 4 * image->size.get_area();
    return bytes;
}

FittedTextures fit_textures(const Scene& scene, u64 max_bytes) {
    std::vector<Size> sizes;
    sizes.reserve(scene.images.size());
    for (const auto& image : scene.images) sizes.push_back(image->size);
    for (u64 bytes = count_image_bytes(scene.images); bytes > std::max<u64>(max_bytes, 4 * sizes.size());) {
        Size& largest = *std::ranges::max_element(sizes, {}, &Size::get_area);
        bytes -= 4 * largest.get_area();
        largest = {(largest.width + 1) / 2, (largest.height + 1) / 2};
        bytes += 4 * largest.get_area();
    }
    FittedTextures fitted{scene.images, scene.images};
    size_t reduced_count = 0;
    for (size_t i = 0; i < sizes.size(); ++i) {
        if (sizes[i] == scene.images[i]->size) continue;
        fitted.images[i] = std::make_shared<const ByteImage>(
            downsample_image(*scene.images[i], sizes[i], is_color_texture(scene, static_cast<int>(i))));
        ++reduced_count;
    }
    if (reduced_count > 0)
        fitted.warning = fmt::format("The textures need {}, which exceeds the budget of {}; {} of {} are downsampled.",
                                     format_mebibytes(count_image_bytes(scene.images)), format_mebibytes(max_bytes),
                                     reduced_count, sizes.size());
    return fitted;
}

}  // namespace clview::detail
