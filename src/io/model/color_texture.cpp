#include "io/model/color_texture.h"

#include <mutex>

#include "io/image/image_file.h"
#include "io/model/film_1_differences.h"

namespace clview::detail {

ByteImage decode_color_texture(LoadContext& context, std::string_view bytes, const std::string& name) {
    ColorImage image = decode_color_image(bytes, name, ExifOrientation::ignore);
    if (unpremultiply_alpha(image) || image.is_changed_by_metadata) {
        static std::mutex mutex;
        const std::scoped_lock lock{mutex};
        add_film_1_difference(context.model, "textures with color metadata");
    }
    return convert_to_srgb_bytes(std::move(image));
}

ByteImage read_color_texture(LoadContext& context, const fs::path& path) {
    return decode_color_texture(context, read_file(path), path.string());
}

}  // namespace clview::detail
