#include "job/image_output.h"

#include <unistd.h>

#include <fmt/core.h>

#include "core/atomic_file.h"
#include "io/image/image_file.h"
#include "io/model/model_loader.h"
#include "job/saved_view.h"
#include "render/user_kernel_renderer.h"

namespace clview::detail {
namespace {

bool is_linear_file(const fs::path& path) { return get_lower_extension(path) == ".exr"; }

}  // namespace

void check_writable(const fs::path& path) {
    const fs::path directory = resolve_output_path(path).parent_path() / ".";
    std::error_code cause;
    if (fs::is_directory(path, cause))
        cause = std::make_error_code(std::errc::is_a_directory);
    else
        cause = {access(directory.c_str(), W_OK | X_OK) == 0 ? 0 : errno, std::generic_category()};
    if (cause) throw Error{fmt::format("Cannot write {}: {}.", path.string(), cause.message())};
}

void check_output_writable(const fs::path& path) {
    if (!is_written_through(path) || fs::is_directory(path) || access(path.c_str(), W_OK) != 0) check_writable(path);
}

void create_parent_directory(const fs::path& path) {
    std::error_code ignored;  // check_writable() reports the cause
    fs::create_directories(fs::absolute(path).parent_path(), ignored);
    check_writable(path);
}

void check_image_extension(const fs::path& path) {
    const std::string extension = get_lower_extension(path);
    if (extension != ".png" && extension != ".jpg" && extension != ".jpeg" && extension != ".exr")
        throw UsageError{fmt::format("Unknown image extension in the output path '{}'.", path.string()),
                         Hint{"Use .png, .jpg or .exr."}};
}

void check_image_path(const fs::path& path) {
    check_image_extension(path);
    check_writable(path);
}

void composite_over_white(ByteImage& image) {
    for (glm::u8vec4& pixel : image.pixels)
        if (pixel.a < 255)
            pixel = {glm::u8vec3{glm::mix(glm::vec3{255}, glm::vec3{pixel}, pixel.a / 255.0f) + 0.5f}, 255};
}

RenderedImage read_rendered_image(Engine& engine, const fs::path& path) {
    const bool is_transparent = engine.get_settings().trace.backdrop == Backdrop::transparent;
    const auto* const user_kernel_renderer = engine.get_capabilities().user_kernel;
    const MediaProperties properties = user_kernel_renderer != nullptr ? user_kernel_renderer->get_output_properties()
                                                                       : MediaProperties{.has_alpha = is_transparent};
    RenderedImage image{.pixel_aspect_ratio = properties.pixel_aspect_ratio};
    if (!needs_linear_image(path, properties)) {
        image.bytes = engine.read_display_image();
        if (is_transparent && get_lower_extension(path) != ".png") composite_over_white(image.bytes);
        return image;
    }
    image.linear = engine.read_linear_image();
    convert_alpha_for_file(image.linear, path, properties);
    if (engine.get_settings().render.passes) image.passes = engine.read_aovs();
    return image;
}

View make_image_view(const Engine& engine, Size size, int samples) {
    View view = make_portable_view(engine.get_scene_info(), engine.get_values());
    view.values["render.size"] = fmt::format("{},{}", size.width, size.height);
    view.values["render.samples"] = std::to_string(std::min(samples, max_samples));
    view.values.erase("render.seconds");
    return view;
}

void write_rendered_image(const fs::path& path, const RenderedImage& image, const View& view) {
    if (get_lower_extension(path) == ".png") {
        PngText text;
        if (!view.inputs.model_loader || view.inputs.model_loader->is_file_backed())
            text[png_view_keyword] = serialize_anonymous_view(view);
        if (image.sample_limit) text[png_sample_limit_keyword] = std::to_string(*image.sample_limit);
        if (image.linear.pixels.empty()) return write_image(path, image.bytes, text, image.pixel_aspect_ratio);
        return write_16_bit_png(path, convert_to_srgb_words(image.linear), text, image.pixel_aspect_ratio);
    }
    if (!is_linear_file(path)) return write_image(path, image.bytes, {}, image.pixel_aspect_ratio);
    std::vector<ExrLayer> layers{{.image = &image.linear}};
    for (const AovImage& pass : image.passes) layers.push_back({pass.name, &pass.image, pass.channels});
    write_exr(path, layers, resolve_settings({}, view.values).render.exr_precision, image.pixel_aspect_ratio);
}

SaveImageResult try_write_rendered_image(const fs::path& path, const RenderedImage& image, const View& view) {
    try {
        write_rendered_image(path, image, view);
        return {path};
    } catch (const std::exception& error) {
        return {path, error.what()};
    }
}

}  // namespace clview::detail
