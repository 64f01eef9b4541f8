#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace clview::detail {

namespace fs = std::filesystem;

// Reads a regular file. Throws Error, without blocking, for a directory, a FIFO or a device.
std::string read_file(const fs::path& path);

// Readers see either the old or the new contents, never a partial file.
void write_file_atomically(const fs::path& path, std::string_view bytes);

// $`variable`/clview if that variable holds an absolute path, and otherwise $HOME/`fallback`/clview.
fs::path get_user_directory(const char* variable, const char* fallback);

// The paths of its entries, sorted. Empty if `directory` cannot be read.
std::vector<fs::path> list_directory(const fs::path& directory);

// With the dot: ".obj" for "Teapot.OBJ".
std::string get_lower_extension(const fs::path& path);

}  // namespace clview::detail
