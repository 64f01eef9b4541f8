// The per-format codecs behind image_file.h. They throw Error with a message that follows "Cannot read FILE: ".
#pragma once

#include <algorithm>

#include "io/image/color_space.h"
#include "io/image/image_file.h"

namespace clview::detail {

using StoredImage = std::variant<ByteImage, WordImage, FloatImage>;

// The metadata that a decoder returns with the unconverted samples.
struct ImageMetadata {
    ColorSpace color_space;  // float samples are linear, and use only its primaries_matrix
    glm::vec3 exposure{1};   // the factor by which the samples were multiplied before they were stored
    int orientation = 1;     // EXIF: from 1 (as stored) to 8
    double pixel_aspect_ratio = 1;
    bool is_premultiplied = false;
    bool is_cmyk = false;       // the four samples are inverted CMYK
    bool is_low_depth = false;  // a WordImage whose file has at most 8 bits per sample
    bool is_reframed = false;   // an EXR whose result is not the data window of its first layer
};

// The pixel aspect ratio from the density fields of a PNG or a JPEG. Without a unit, the fields are taken as the ratio
// itself, as ffmpeg writes and reads them; by the specifications they would be its reciprocal.
inline double compute_pixel_aspect_ratio(double horizontal, double vertical, bool has_unit) {
    return has_unit ? vertical / horizontal : horizontal / vertical;
}

inline constexpr std::string_view exif_signature{"Exif\0\0", 6};

// `exif` is a TIFF structure, optionally after exif_signature. Returns 1 if it has no valid orientation.
int parse_exif_orientation(std::string_view exif);

// Throws Error if the size exceeds the image limits, or `file_bytes` * `max_pixels_per_byte` (the format's maximum
// compression ratio).
Size validate_image_size(long long width, long long height, size_t file_bytes, u64 max_pixels_per_byte);

// Returns an image with reserved but unconstructed pixels. A decoder calls ensure_row_count as it proceeds, so a
// truncated file with a large declared size commits little memory. The pixels are never reallocated.
template <typename Result>
Result reserve_image(Size size) {
    Result image;
    image.size = size;
    image.pixels.reserve(size.get_area());
    return image;
}

template <typename Pixel>
void ensure_row_count(Image<Pixel>& image, int rows) {
    image.pixels.resize(std::max(image.pixels.size(), Size{image.size.width, rows}.get_area()));
}

StoredImage decode_png(std::string_view bytes, ImageMetadata& metadata);
PngText decode_png_text(std::string_view bytes);
template <typename Pixel>
std::string encode_png(const Image<Pixel>& image, const PngText& text, double pixel_aspect_ratio);

ByteImage decode_jpeg(std::string_view bytes, ImageMetadata& metadata);
std::string encode_jpeg(const ByteImage& image, double pixel_aspect_ratio);

FloatImage decode_exr(std::string_view bytes, ImageMetadata& metadata);
std::string encode_exr(const std::vector<ExrLayer>& layers, ExrPrecision precision, double pixel_aspect_ratio);

ByteImage decode_webp(std::string_view bytes, ImageMetadata& metadata);
FloatImage decode_radiance(std::string_view bytes, ImageMetadata& metadata);
StoredImage decode_pnm(std::string_view bytes, ImageMetadata& metadata);

}  // namespace clview::detail
