#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "io/number_type.h"

namespace clview::detail {

// The memory layout of pixels in a stream, a file or a kernel buffer. Rows are byte-aligned.
struct PixelFormat {
    int channels = 4;  // 1: grey; 2: two values; 3: RGB; 4: RGBA
    int bits = 8;      // per sample; below 8, pixels are packed from the most significant bit
    bool is_float = false;
    bool srgb = true;  // otherwise linear
    bool bgr = false;
    bool big_endian = false;
    bool inverted = false;  // 0 is white
    bool padded = false;    // RGB padded to four samples, as in float3

    [[nodiscard]] int get_samples_per_pixel() const { return padded ? 4 : channels; }
    [[nodiscard]] size_t get_row_bytes(int width) const {
        return (static_cast<size_t>(width) * get_samples_per_pixel() * bits + 7) / 8;
    }
    [[nodiscard]] size_t get_frame_bytes(Size size) const { return get_row_bytes(size.width) * size.height; }
    bool operator==(const PixelFormat&) const = default;
};

inline constexpr PixelFormat display_rgba{};
inline constexpr PixelFormat linear_rgba{.bits = 32, .is_float = true, .srgb = false};

// `name` is ffmpeg's where one exists: gray, rgb24, gray16le, monob and so on. Throws UsageError.
PixelFormat parse_pixel_format(std::string_view name);

// The pixel format of a buffer with elements of `type`, if any. uint and int are packed RGBA8 with red in the low byte.
std::optional<PixelFormat> find_pixel_format(NumberType type);

// An image in host memory.
struct HostFrame {
    Size size;
    PixelFormat format;
    std::string bytes;
    std::int64_t timestamp_microseconds = 0;  // for video, relative to the start of the file
};

}  // namespace clview::detail
