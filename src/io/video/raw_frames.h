// Headerless frames on a file descriptor.
#pragma once

#include <string>
#include <string_view>

#include "io/video/pixel_format.h"

namespace clview::detail {

struct RawLayout {
    Size size;
    PixelFormat format;
};

// Parses WxH:FORMAT, such as "1920x1080:rgb24". Throws UsageError.
RawLayout parse_raw_layout(std::string_view text);

// Returns false at the end of the stream. Throws Error, naming the stream as `name`, if the frame is truncated.
bool read_raw_frame(int descriptor, const RawLayout& layout, const std::string& name, HostFrame& frame);

// Returns errno, or 0 on success. Blocks SIGPIPE on the calling thread, so that a closed reader gives EPIPE.
[[nodiscard]] int write_raw_bytes(int descriptor, std::string_view bytes);

}  // namespace clview::detail
