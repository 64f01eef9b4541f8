#include "io/image/image_file.h"

#include <limits>
#include <optional>
#include <set>

#include <stb_image.h>
#include <tbb/parallel_for.h>
#include <glm/common.hpp>

#include "core/color.h"

#include "io/image/image_codecs.h"
#include "io/limits.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

ByteImage decode_with_stb(std::string_view bytes) {
    check_limit(bytes.size(), std::numeric_limits<int>::max(), "file size in bytes");
    const auto* const data = reinterpret_cast<const u8*>(bytes.data());
    const int length = static_cast<int>(bytes.size());
    Size size;
    if (stbi_info_from_memory(data, length, &size.width, &size.height, nullptr) == 0)
        throw Error{
            fmt::format("unknown image format: the file starts with {}; expected PNG, JPEG, WebP, EXR, Radiance HDR, "
                        "PNM, BMP, TGA, GIF or PSD.",
                        quote_input(bytes.substr(0, 8)))};
    validate_image_size(size.width, std::abs(static_cast<long long>(size.height)), bytes.size(), 4096);
    const std::unique_ptr<u8, void (*)(void*)> pixels{
        stbi_load_from_memory(data, length, &size.width, &size.height, nullptr, 4), stbi_image_free};
    if (!pixels) throw Error{fmt::format("stb_image error: {}.", stbi_failure_reason())};
    ByteImage image{size};
    std::memcpy(&image.pixels[0].r, pixels.get(), 4 * size.get_area());
    return image;
}

// Selects the decoder by the magic bytes, because textures often have the wrong extension.
StoredImage decode_stored_image(std::string_view bytes, ImageMetadata& metadata) {
    if (bytes.starts_with("\x89PNG")) return decode_png(bytes, metadata);
    if (bytes.starts_with("\xFF\xD8")) return decode_jpeg(bytes, metadata);
    if (bytes.starts_with("RIFF")) return decode_webp(bytes, metadata);
    if (bytes.starts_with("v/1\x01")) return decode_exr(bytes, metadata);
    if (bytes.starts_with("#?")) return decode_radiance(bytes, metadata);
    if (bytes.size() > 2 && bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '6') return decode_pnm(bytes, metadata);
    return decode_with_stb(bytes);
}

template <typename Operation>
auto run_with_error_context(std::string_view verb, const std::string& name, Operation operation) {
    try {
        return operation();
    } catch (const std::exception& error) {
        throw Error{fmt::format("Cannot {} {}: {}", verb, name, error.what())};
    }
}

template <typename From, typename Convert>
auto convert_pixels(const Image<From>& from, Convert convert) {
    Image<decltype(convert(From{}))> to{from.size};
    tbb::parallel_for(0, from.size.height, [&](int y) {
        for (int x = 0; x < from.size.width; ++x) to.at(x, y) = convert(from.at(x, y));
    });
    return to;
}

template <typename Pixel>
Image<Pixel> encode_srgb(const FloatImage& image) {
    return convert_pixels(image, [](glm::vec4 pixel) {
        const glm::vec4 unit = glm::min(glm::max(glm::vec4{0}, pixel), 1.0f);  // in this order, NaN maps to 0
        const glm::vec4 encoded{srgb_from_linear(unit.r), srgb_from_linear(unit.g), srgb_from_linear(unit.b), unit.a};
        return Pixel{float{std::numeric_limits<typename Pixel::value_type>::max()} * encoded + 0.5f};
    });
}

// The conversion for CMYK without a profile.
void convert_cmyk_to_rgb(ByteImage& image) {
    for (glm::u8vec4& pixel : image.pixels) pixel = {glm::ivec3{pixel} * int{pixel.a} / 255, 255};
}

template <typename Pixel>
FloatImage apply_color_transform(const Image<Pixel>& image, const ColorTransform& transform) {
    FloatImage linear{image.size};
    transform.convert_pixels<Pixel>(image.pixels, linear.pixels);
    return linear;
}

ColorImage convert_to_working_space(ByteImage image, const ImageMetadata& metadata) {
    if (const ColorTransform transform{metadata.color_space, 8, metadata.is_cmyk}; transform.is_required())
        return {.pixels = apply_color_transform(image, transform), .is_changed_by_metadata = true};
    if (metadata.is_cmyk) convert_cmyk_to_rgb(image);
    return {.pixels = std::move(image)};
}

ColorImage convert_to_working_space(const WordImage& image, const ImageMetadata& metadata) {
    const ColorTransform transform{metadata.color_space, 16};
    return {.pixels = apply_color_transform(image, transform.is_required() ? transform : ColorTransform{{}, 16}),
            .sample_type = metadata.is_low_depth ? SampleType::uint8 : SampleType::uint16,
            .is_changed_by_metadata = transform.is_required()};
}

ColorImage convert_to_working_space(FloatImage image, const ImageMetadata& metadata) {
    const std::optional<glm::mat3>& matrix = metadata.color_space.primaries_matrix;
    const bool is_converted = matrix || metadata.exposure != glm::vec3{1};
    if (is_converted) {
        for (glm::vec4& pixel : image.pixels) {
            const glm::vec3 color = glm::vec3{pixel} / metadata.exposure;
            // Under the matrix, an infinity (an overflowed half float) would become NaN.
            const bool is_finite = std::isfinite(color.r + color.g + color.b);
            pixel = {matrix && is_finite ? *matrix * color : color, pixel.a};
        }
    }
    return {.pixels = std::move(image),
            .sample_type = SampleType::floating_point,
            .is_changed_by_metadata = is_converted || metadata.is_reframed};
}

// Rotates and flips `stored` according to the EXIF `orientation`, from 1 to 8.
template <typename Pixel>
Image<Pixel> apply_orientation(Image<Pixel> stored, int orientation) {
    if (orientation == 1) return stored;
    const auto [width, height] = stored.size;
    const bool transposed = orientation > 4;
    const bool from_right = orientation == 2 || orientation == 3 || orientation > 6;
    const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Image<Pixel> image{transposed ? Size{height, width} : stored.size};
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x)
            (transposed ? image.at(y, x) : image.at(x, y)) =
                stored.at(from_right ? width - 1 - x : x, from_bottom ? height - 1 - y : y);
    return image;
}

}  // namespace

Size validate_image_size(long long width, long long height, size_t file_bytes, u64 max_pixels_per_byte) {
    for (const auto& [field, value] : {std::pair{"width", width}, {"height", height}})
        if (value <= 0 || static_cast<u64>(value) > max_image_side)
            throw Error{fmt::format("header field '{}' is {}; expected an integer from 1 to {}.", field, value,
                                    max_image_side)};
    const auto pixels = static_cast<u64>(width * height);
    check_limit(pixels, max_image_pixels, "pixel count");
    if (pixels > file_bytes * max_pixels_per_byte)
        throw Error{fmt::format("truncated file: expected at least {} bytes for {}x{} pixels, found {}.",
                                (pixels - 1) / max_pixels_per_byte + 1, width, height, file_bytes)};
    return {static_cast<int>(width), static_cast<int>(height)};
}

bool is_high_dynamic_range_file(const fs::path& path) {
    return get_lower_extension(path) == ".exr" || get_lower_extension(path) == ".hdr";
}

bool is_image_file(const fs::path& path) {
    static const std::set<std::string> extensions{".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tga",
                                                  ".gif", ".psd", ".pbm",  ".pgm",  ".ppm", ".pnm"};
    return is_high_dynamic_range_file(path) || extensions.contains(get_lower_extension(path));
}

ByteImage decode_byte_image(std::string_view bytes, const std::string& name) {
    ImageMetadata metadata;
    StoredImage stored = run_with_error_context("read", name, [&] { return decode_stored_image(bytes, metadata); });
    if (const auto* words = std::get_if<WordImage>(&stored))
        return convert_pixels(*words,
                              [](glm::u16vec4 pixel) { return glm::u8vec4{(glm::uvec4{pixel} + 128U) / 257U}; });
    if (const auto* floats = std::get_if<FloatImage>(&stored)) return encode_srgb<glm::u8vec4>(*floats);
    if (metadata.is_cmyk) convert_cmyk_to_rgb(std::get<ByteImage>(stored));
    return std::get<ByteImage>(std::move(stored));
}

ByteImage read_byte_image(const fs::path& path) { return decode_byte_image(read_file(path), path.string()); }

ColorImage decode_color_image(std::string_view bytes, const std::string& name, ExifOrientation orientation) {
    ImageMetadata metadata;
    StoredImage stored = run_with_error_context("read", name, [&] { return decode_stored_image(bytes, metadata); });
    if (orientation == ExifOrientation::ignore) metadata.orientation = 1;
    ColorImage image = std::visit(
        [&](auto& pixels) {
            return convert_to_working_space(apply_orientation(std::move(pixels), metadata.orientation), metadata);
        },
        stored);
    // Density fields often hold zeros or arbitrary values.
    if (const double ratio = metadata.pixel_aspect_ratio; ratio >= 0.1 && ratio <= 10)
        image.pixel_aspect_ratio = metadata.orientation > 4 ? 1 / ratio : ratio;
    image.is_premultiplied = metadata.is_premultiplied;
    image.is_changed_by_metadata = image.is_changed_by_metadata || metadata.orientation != 1;
    return image;
}

ColorImage read_color_image(const fs::path& path) {
    return decode_color_image(read_file(path), path.string(), ExifOrientation::apply);
}

bool unpremultiply_alpha(ColorImage& image) {
    if (!std::exchange(image.is_premultiplied, false)) return false;
    bool is_changed = false;
    for (glm::vec4& pixel : std::get<FloatImage>(image.pixels).pixels) {
        if (!(pixel.a > 0 && pixel.a < 1)) continue;
        pixel = {glm::vec3{pixel} / pixel.a, pixel.a};
        is_changed = true;
    }
    return is_changed;
}

FloatImage convert_to_linear(ColorImage image) {
    if (const auto* bytes = std::get_if<ByteImage>(&image.pixels))
        return convert_pixels(*bytes, linear_from_srgb_texel);
    return std::get<FloatImage>(std::move(image.pixels));
}

ByteImage convert_to_srgb_bytes(ColorImage image) {
    if (const auto* floats = std::get_if<FloatImage>(&image.pixels)) return encode_srgb<glm::u8vec4>(*floats);
    return std::get<ByteImage>(std::move(image.pixels));
}

WordImage convert_to_srgb_words(const FloatImage& image) { return encode_srgb<glm::u16vec4>(image); }

FloatImage read_float_image(const fs::path& path) { return convert_to_linear(read_color_image(path)); }

bool may_have_alpha_channel(const fs::path& path) {
    int channel_count = 0;
    std::error_code ignored;
    return !fs::is_regular_file(path, ignored) || stbi_info(path.c_str(), nullptr, nullptr, &channel_count) == 0 ||
           channel_count % 2 == 0;
}

PngText read_png_text(const fs::path& path) {
    const std::string bytes = read_file(path);
    return run_with_error_context("read", path.string(), [&] { return decode_png_text(bytes); });
}

void write_image(const fs::path& path, const ByteImage& image, const PngText& text, double pixel_aspect_ratio) {
    write_file_atomically(
        path, run_with_error_context("write", path.string(), [&] {
            const std::string extension = get_lower_extension(path);
            if (extension == ".png") return encode_png(image, text, pixel_aspect_ratio);
            if (extension == ".jpg" || extension == ".jpeg") return encode_jpeg(image, pixel_aspect_ratio);
            throw Error{fmt::format("the extension is {}; expected .png, .jpg or .jpeg for an 8-bit image.",
                                    quote_input(extension))};
        }));
}

void write_16_bit_png(const fs::path& path, const WordImage& image, const PngText& text, double pixel_aspect_ratio) {
    write_file_atomically(path, run_with_error_context("write", path.string(),
                                                       [&] { return encode_png(image, text, pixel_aspect_ratio); }));
}

void write_exr(const fs::path& path, const std::vector<ExrLayer>& layers, ExrPrecision precision,
               double pixel_aspect_ratio) {
    write_file_atomically(path, run_with_error_context("write", path.string(), [&] {
                              return encode_exr(layers, precision, pixel_aspect_ratio);
                          }));
}

void write_exr(const fs::path& path, const FloatImage& image) { write_exr(path, {{.image = &image}}); }

}  // namespace clview::detail
