// Runs kernel files through the clview executable, in the test's scratch directory.
#pragma once

#include <gmock/gmock.h>

#include <cstring>

#include "io/image/image_file.h"
#include "support/program.h"

namespace clview::detail {

using ArgumentList = std::vector<std::string>;

inline void write_scratch_file(const std::string& name, std::string_view bytes) {
    write_file_atomically(get_scratch_directory() / name, bytes);
}
inline std::string read_scratch_file(const std::string& name) { return read_file(get_scratch_directory() / name); }

template <typename T>
std::string to_byte_string(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <typename T>
std::vector<T> from_byte_string(std::string_view bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size() * sizeof(T));
    return values;
}

// `command` is split at spaces.
ProcessResult run_clview_command(std::string_view command, const RunOptions& options = {});

// Runs `clview render COMMAND` and throws if it fails.
ProcessResult run_render(const std::string& command, const RunOptions& options = {});
FloatImage render_float_image(const std::string& command);
ByteImage render_byte_image(const std::string& command);

// Expects `clview render COMMAND -o out.png` to exit with `status` and print `message` to standard error.
void expect_render_error(const std::string& command, int status, const std::string& message);

// Runs `ffmpeg COMMAND` and returns its standard output.
std::string run_ffmpeg(const std::string& command);

std::string make_random_bytes(size_t count);

// Writes random pixels to the image file `name` and returns them.
ByteImage write_noise_image(const std::string& name, Size size, bool opaque = true);

}  // namespace clview::detail
