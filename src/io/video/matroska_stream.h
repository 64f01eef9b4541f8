// A minimal Matroska muxer (RFC 9559) for one track of uncompressed RGBA, which gives ffmpeg a timestamp per frame.
#pragma once

#include <string>

#include "io/video/pixel_format.h"

namespace clview::detail {

// `format` is RGBA of 8 or 16 bits. `frames_per_second` is the nominal rate, which gives the last frame's duration.
std::string encode_matroska_header(Size size, const PixelFormat& format, double frames_per_second);

// The bytes that precede a frame of `frame_bytes` bytes.
std::string encode_matroska_frame_header(u64 timestamp_microseconds, size_t frame_bytes);

}  // namespace clview::detail
