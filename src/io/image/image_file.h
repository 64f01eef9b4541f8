// Reads PNG, JPEG, WebP, EXR, Radiance HDR, PNM, BMP, TGA, GIF and PSD images, and writes PNG, JPEG and EXR. Failures
// throw Error with the file name.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/file.h"
#include "core/image.h"

namespace clview::detail {

// Tests the extension only.
bool is_image_file(const fs::path& path);
bool is_high_dynamic_range_file(const fs::path& path);  // .exr or .hdr

using WordImage = Image<glm::u16vec4>;

// Ignores colour space and orientation metadata, as data maps and glTF require. 8-bit samples are returned as stored,
// deeper ones are rounded, and linear ones are clamped and encoded as sRGB.
ByteImage read_byte_image(const fs::path& path);
ByteImage decode_byte_image(std::string_view bytes, const std::string& name);

// The sample type of a file. uint16 stands for any integer depth above 8 bits.
enum class SampleType { uint8, floating_point, uint16 };

// An image with its metadata applied.
struct ColorImage {
    std::variant<ByteImage, FloatImage>
        pixels;  // sRGB bytes if the file has them, otherwise linear with sRGB primaries
    SampleType sample_type = SampleType::uint8;
    double pixel_aspect_ratio = 1;  // width over height
    bool is_premultiplied = false;
    bool is_changed_by_metadata = false;
};

// Texture coordinates refer to the stored rows, so a texture is not rotated.
enum class ExifOrientation { apply, ignore };

ColorImage read_color_image(const fs::path& path);
ColorImage decode_color_image(std::string_view bytes, const std::string& name, ExifOrientation orientation);

// Converts to straight alpha, and returns whether a pixel changed. A pixel with alpha 0 keeps its colour.
bool unpremultiply_alpha(ColorImage& image);

// Premultiplied alpha stays premultiplied.
FloatImage convert_to_linear(ColorImage image);
ByteImage convert_to_srgb_bytes(ColorImage image);
FloatImage read_float_image(const fs::path& path);

// Clamps to [0, 1] and encodes as sRGB.
WordImage convert_to_srgb_words(const FloatImage& image);

// Reads only the header. True also if the format's header is not inspected (EXR, WebP) or is invalid.
bool may_have_alpha_channel(const fs::path& path);

using PngText = std::map<std::string, std::string>;  // UTF-8, by keyword

PngText read_png_text(const fs::path& path);

// Atomically writes a PNG or a JPEG, by the extension. A PNG has alpha only if a pixel is not opaque. A JPEG omits
// `text`.
void write_image(const fs::path& path, const ByteImage& image, const PngText& text = {}, double pixel_aspect_ratio = 1);
void write_16_bit_png(const fs::path& path, const WordImage& image, const PngText& text = {},
                      double pixel_aspect_ratio = 1);

struct ExrLayer {
    std::string name;  // empty for the default layer
    const FloatImage* image = nullptr;
    std::string channels = "RGBA";  // one channel name for each leading component to write
};

enum class ExrPrecision { half, single };

// Writes atomically, with lossless compression and no colour conversion. All layers must have the same size.
void write_exr(const fs::path& path, const std::vector<ExrLayer>& layers, ExrPrecision precision = ExrPrecision::single,
               double pixel_aspect_ratio = 1);
void write_exr(const fs::path& path, const FloatImage& image);

}  // namespace clview::detail
