#include "io/video/raw_frames.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>

#include <fmt/core.h>

#include "core/error.h"
#include "core/regex.h"
#include "core/text.h"
#include "io/limits.h"
#include "process/channel.h"

namespace clview::detail {

RawLayout parse_raw_layout(std::string_view text) {
    const std::string trimmed{trim_whitespace(text.substr(0, 100))};
    const auto match = match_regex(trimmed, R"(([1-9]\d{0,4})[xX]([1-9]\d{0,4}):(.+))");
    if (!match)
        throw UsageError{fmt::format("Invalid raw frame layout '{}'.", text),
                         Hint{"Give WxH:FORMAT, such as 1920x1080:rgb24."}};
    const RawLayout layout{{std::stoi(match->at(1)), std::stoi(match->at(2))}, parse_pixel_format(match->at(3))};
    if (layout.size.get_area() > max_image_pixels)
        throw UsageError{fmt::format("The raw frame size is {}; expected at most {} pixels.", to_string(layout.size),
                                     max_image_pixels)};
    return layout;
}

bool read_raw_frame(int descriptor, const RawLayout& layout, const std::string& name, HostFrame& frame) {
    frame.size = layout.size;
    frame.format = layout.format;
    frame.bytes.resize(layout.format.get_frame_bytes(layout.size));
    const size_t bytes_read = read_fully(descriptor, frame.bytes);
    if (bytes_read > 0 && bytes_read < frame.bytes.size())
        throw Error{
            fmt::format("{} is truncated: its last frame has {} of {} bytes.", name, bytes_read, frame.bytes.size())};
    return bytes_read > 0;
}

int write_raw_bytes(int descriptor, std::string_view bytes) {
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    while (!bytes.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
        if (written < 0) return errno;
        bytes.remove_prefix(static_cast<size_t>(written));
    }
    return 0;
}

}  // namespace clview::detail
