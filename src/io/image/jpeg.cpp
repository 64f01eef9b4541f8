#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include <turbojpeg.h>

#include "io/byte_reader.h"
#include "io/image/image_codecs.h"
#include "io/limits.h"

namespace clview::detail {
namespace {

using JpegHandle = std::unique_ptr<void, int (*)(tjhandle)>;

// Ignores libjpeg warnings, which many camera files cause, except for truncation.
void check_jpeg(const JpegHandle& handle, int status) {
    if (status == 0) return;
    const std::string_view message = tjGetErrorStr2(handle.get());
    const bool is_truncated = message.contains("remature end");
    if (is_truncated || tjGetErrorCode(handle.get()) == TJERR_FATAL)
        throw Error{fmt::format("JPEG error: {}.", message)};
}

constexpr std::string_view jfif_signature{"JFIF\0", 5};
constexpr size_t jfif_density_offset = 8;  // in the segment's body

void read_jpeg_metadata(std::string_view bytes, ImageMetadata& metadata) {
    constexpr std::string_view icc_signature{"ICC_PROFILE\0", 12};
    constexpr u16 start_of_scan = 0xFFDA;
    std::map<u8, std::string_view> profile_parts;  // by sequence number
    ByteReader segments{bytes, std::endian::big};
    segments.read_bytes(2);
    while (segments.get_remaining_size() >= 4) {
        const u16 marker = segments.read_value<u16>();
        const size_t size = segments.read_value<u16>() - size_t{2};
        if (marker < 0xFFC0 || marker == start_of_scan || size > segments.get_remaining_size()) break;
        const std::string_view body = segments.read_bytes(size);
        if (body.starts_with(exif_signature) && metadata.orientation == 1)
            metadata.orientation = parse_exif_orientation(body);
        if (body.starts_with(icc_signature) && size > icc_signature.size() + 2)
            profile_parts[static_cast<u8>(body[icc_signature.size()])] = body.substr(icc_signature.size() + 2);
        if (body.starts_with(jfif_signature) && size >= jfif_density_offset + 4) {
            ByteReader densities{body.substr(jfif_density_offset), std::endian::big};
            const double horizontal = densities.read_value<u16>();
            metadata.pixel_aspect_ratio =
                compute_pixel_aspect_ratio(horizontal, densities.read_value<u16>(), body[jfif_density_offset - 1] != 0);
        }
    }
    for (const auto& [number, part] : profile_parts) metadata.color_space.icc_profile += part;
}

// TurboJPEG 2 always writes a density of 1 by 1.
void set_jfif_aspect_ratio(std::string& jpeg, double pixel_aspect_ratio) {
    size_t offset = jpeg.find(jfif_signature) + jfif_density_offset;
    for (const double density : {std::min(pixel_aspect_ratio, 1.0), std::min(1 / pixel_aspect_ratio, 1.0)}) {
        const long value = std::lround(30000 * density);
        jpeg[offset++] = static_cast<char>(value >> 8);
        jpeg[offset++] = static_cast<char>(value);
    }
}

}  // namespace

ByteImage decode_jpeg(std::string_view bytes, ImageMetadata& metadata) {
    const JpegHandle handle{tjInitDecompress(), tjDestroy};
    const auto* const data = reinterpret_cast<const u8*>(bytes.data());
    Size size;
    int subsampling = 0;
    int color_space = 0;
    // The header call also fails for a subsampling that has no name, though such a file decodes.
    const int status =
        tjDecompressHeader3(handle.get(), data, bytes.size(), &size.width, &size.height, &subsampling, &color_space);
    if (size.get_area() == 0) check_jpeg(handle, status);
    validate_image_size(size.width, size.height, bytes.size(), 1024);
    const bool is_cmyk = color_space == TJCS_CMYK || color_space == TJCS_YCCK;
    // libjpeg pads truncated data, so a very large image is first validated by decoding it at 1/8 scale.
    if (size.get_area() > max_image_pixels / 4) {
        ByteImage downscaled{{(size.width + 7) / 8, (size.height + 7) / 8}};
        check_jpeg(handle, tjDecompress2(handle.get(), data, bytes.size(), &downscaled.pixels[0].r,
                                         downscaled.size.width, 0, downscaled.size.height,
                                         is_cmyk ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS | TJFLAG_STOPONWARNING));
    }
    ByteImage image{size};
    check_jpeg(handle, tjDecompress2(handle.get(), data, bytes.size(), &image.pixels[0].r, size.width, 0, size.height,
                                     is_cmyk ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS));
    read_jpeg_metadata(bytes, metadata);
    metadata.is_cmyk = is_cmyk;
    return image;
}

std::string encode_jpeg(const ByteImage& image, double pixel_aspect_ratio) {
    constexpr int quality = 95;
    const JpegHandle handle{tjInitCompress(), tjDestroy};
    u8* data = nullptr;
    unsigned long length = 0;
    const int status = tjCompress2(handle.get(), &image.pixels[0].r, image.size.width, 0, image.size.height, TJPF_RGBA,
                                   &data, &length, TJSAMP_444, quality, 0);
    const std::unique_ptr<u8, void (*)(u8*)> owner{data, tjFree};
    check_jpeg(handle, status);
    std::string jpeg{reinterpret_cast<const char*>(data), length};
    if (pixel_aspect_ratio != 1) set_jfif_aspect_ratio(jpeg, pixel_aspect_ratio);
    return jpeg;
}

}  // namespace clview::detail
