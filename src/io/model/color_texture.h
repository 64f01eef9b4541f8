// Colour textures of formats other than glTF, whose specification requires that image metadata be ignored.
#pragma once

#include "core/image.h"
#include "io/model/load_context.h"

namespace clview::detail {

// Returns sRGB bytes with straight alpha, converted from the image's colour space. If that changes the texture, it is
// recorded in context.model.film_1_differences. Thread-safe.
ByteImage decode_color_texture(LoadContext& context, std::string_view bytes, const std::string& name);
ByteImage read_color_texture(LoadContext& context, const fs::path& path);

}  // namespace clview::detail
