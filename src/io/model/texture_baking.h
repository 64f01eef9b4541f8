// Repacks the textures of other material models into glTF's channel layout.
#pragma once

#include <optional>

#include "scene/scene.h"

namespace clview::detail {

// The nearest texel of `image` to the centre of texel (x, y) in an image of `size`.
glm::u8vec4 sample_scaled_texel(const ByteImage& image, int x, int y, Size size);

Size get_larger_size(Size a, Size b);

// Copies a scalar map's value to R, G, B and A. The source is `channel` (0 to 3) if set, else alpha if any texel is not
// opaque, else the grey level.
ByteImage make_scalar_map(ByteImage image, std::optional<int> channel = {});

// The RGB of `color` with the A of `opacity`.
ByteImage pack_color_and_opacity(const ByteImage& color, const ByteImage& opacity);

// Both arguments are results of make_scalar_map.
ByteImage pack_roughness_and_metallic(const ByteImage& roughness, const ByteImage& metallic);

// Exporters use the bump slot for both normal maps and height maps. A normal map is returned unchanged. A height map is
// converted, with a height range of 1% of the image width.
ByteImage convert_bump_to_normal_map(ByteImage bump);

// For formats without an alpha mode: changes AlphaMode::blend to mask or opaque if the texture's alpha is nearly
// binary.
void choose_alpha_modes(Scene& scene);

// Converts a UV scale and offset with the origin at the bottom left to a transform with the origin at the top left.
glm::mat3x2 make_flipped_uv_transform(glm::vec2 scale, glm::vec2 offset);

// The roughness whose lobe width matches the Blinn-Phong `exponent` (Walter et al. 2007).
float convert_shininess_to_roughness(float exponent);

inline const ByteImage white_texel{{1, 1}, glm::u8vec4{255}};

}  // namespace clview::detail
