#include "io/model/texture_baking.h"

#include <algorithm>
#include <cmath>

namespace clview::detail {
namespace {

template <typename Combine>
ByteImage combine_images(const ByteImage& a, const ByteImage& b, Combine combine) {
    ByteImage combined{get_larger_size(a.size, b.size)};
    for (int y = 0; y < combined.size.height; ++y)
        for (int x = 0; x < combined.size.width; ++x)
            combined.at(x, y) =
                combine(sample_scaled_texel(a, x, y, combined.size), sample_scaled_texel(b, x, y, combined.size));
    return combined;
}

u8 get_gray_level(glm::u8vec4 texel) { return static_cast<u8>((texel.r + texel.g + texel.b) / 3); }

}  // namespace

glm::u8vec4 sample_scaled_texel(const ByteImage& image, int x, int y, Size size) {
    if (image.size == size) return image.at(x, y);
    return image.at(static_cast<int>((x + 0.5) * image.size.width / size.width),
                    static_cast<int>((y + 0.5) * image.size.height / size.height));
}

Size get_larger_size(Size a, Size b) { return a.get_area() >= b.get_area() ? a : b; }

ByteImage make_scalar_map(ByteImage image, std::optional<int> channel) {
    if (!channel && std::ranges::any_of(image.pixels, [](glm::u8vec4 texel) { return texel.a < 255; })) channel = 3;
    for (glm::u8vec4& texel : image.pixels) texel = glm::u8vec4{channel ? texel[*channel] : get_gray_level(texel)};
    return image;
}

ByteImage pack_color_and_opacity(const ByteImage& color, const ByteImage& opacity) {
    return combine_images(color, opacity, [](glm::u8vec4 a, glm::u8vec4 b) { return glm::u8vec4{a.r, a.g, a.b, b.a}; });
}

ByteImage pack_roughness_and_metallic(const ByteImage& roughness, const ByteImage& metallic) {
    return combine_images(roughness, metallic,
                          [](glm::u8vec4 a, glm::u8vec4 b) { return glm::u8vec4{255, a.g, b.b, 255}; });
}

ByteImage convert_bump_to_normal_map(ByteImage bump) {
    glm::dvec3 sum{0};
    for (const glm::u8vec4 texel : bump.pixels) sum += glm::dvec3{texel};
    if (sum.b > 1.25 * std::max(sum.r, sum.g)) return bump;

    const auto [width, height] = bump.size;
    const auto get_height = [&, size = bump.size](int x, int y) {
        return static_cast<float>(
            get_gray_level(bump.at((x + size.width) % size.width, (y + size.height) % size.height)));
    };
    const float slope_per_level = 0.01f * static_cast<float>(width) / (2 * 255);
    ByteImage normals{bump.size};
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const glm::vec2 negative_gradient{get_height(x - 1, y) - get_height(x + 1, y),
                                              get_height(x, y + 1) - get_height(x, y - 1)};
            normals.at(x, y) = {glm::normalize(glm::vec3{negative_gradient * slope_per_level, 1}) * 127.5f + 128.0f,
                                255};
        }
    }
    return normals;
}

void choose_alpha_modes(Scene& scene) {
    for (Material& material : scene.materials) {
        if (material.alpha_mode != AlphaMode::blend || material.alpha < 1) continue;
        if (!material.base_color_map) {
            material.alpha_mode = AlphaMode::opaque;
            continue;
        }
        size_t transparent_count = 0;
        size_t translucent_count = 0;
        const std::vector<glm::u8vec4>& texels = scene.images[material.base_color_map.image]->pixels;
        for (const glm::u8vec4 texel : texels) {
            transparent_count += texel.a < 16 ? 1 : 0;
            translucent_count += texel.a >= 16 && texel.a < 240 ? 1 : 0;
        }
        // Below these thresholds, translucent texels are the antialiased edges of a mask.
        if (translucent_count <= transparent_count / 2 && translucent_count <= texels.size() / 5)
            material.alpha_mode = transparent_count > 0 ? AlphaMode::mask : AlphaMode::opaque;
    }
}

glm::mat3x2 make_flipped_uv_transform(glm::vec2 scale, glm::vec2 offset) {
    return {scale.x, 0, 0, scale.y, offset.x, 1 - scale.y - offset.y};
}

float convert_shininess_to_roughness(float exponent) { return std::pow(2 / (std::max(exponent, 0.0f) + 2), 0.25f); }

}  // namespace clview::detail
