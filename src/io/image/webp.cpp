#include <algorithm>

#include <webp/decode.h>

#include <fmt/core.h>

#include "io/byte_reader.h"
#include "io/image/image_codecs.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

void read_webp_metadata(std::string_view bytes, ImageMetadata& metadata) {
    ByteReader chunks{bytes};
    chunks.read_bytes(12);
    while (chunks.get_remaining_size() >= 8) {
        const std::string_view type = chunks.read_bytes(4);
        const size_t size = chunks.read_value<u32>();
        const std::string_view body =
            chunks.read_bytes(std::min(size + size % 2, chunks.get_remaining_size())).substr(0, size);
        if (type == "ICCP") metadata.color_space.icc_profile = body;
        if (type == "EXIF") metadata.orientation = parse_exif_orientation(body);
    }
}

}  // namespace

ByteImage decode_webp(std::string_view bytes, ImageMetadata& metadata) {
    const auto* const data = reinterpret_cast<const u8*>(bytes.data());
    Size size;
    if (WebPGetInfo(data, bytes.size(), &size.width, &size.height) == 0)
        throw Error{fmt::format(
            "invalid WebP header {}; expected a RIFF container of type WEBP with a valid VP8, VP8L or VP8X chunk.",
            quote_input(bytes.substr(0, 16)))};
    if (const size_t riff_size = ByteReader{bytes.substr(4)}.read_value<u32>(); riff_size > bytes.size())
        throw_truncation_error(riff_size, 8, bytes.size() - 8);
    ByteImage image{validate_image_size(size.width, size.height, bytes.size(), 1 << 20)};
    if (WebPDecodeRGBAInto(data, bytes.size(), &image.pixels[0].r, 4 * size.get_area(), 4 * size.width) == nullptr)
        throw Error{fmt::format("libwebp cannot decode the bitstream; expected a still image of {}x{} pixels.",
                                size.width, size.height)};
    read_webp_metadata(bytes, metadata);
    return image;
}

}  // namespace clview::detail
