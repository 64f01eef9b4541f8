#include "core/file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>

#include <fmt/core.h>

#include "core/atomic_file.h"
#include "core/error.h"
#include "core/text.h"

namespace clview::detail {
namespace {

constexpr u64 max_file_bytes = u64{16} << 30U;

Error make_file_error(std::string_view verb, const fs::path& path, std::error_code cause) {
    return Error{fmt::format("Cannot {} {}: {}.", verb, path.string(), cause.message())};
}

std::error_code get_last_system_error() { return {errno, std::generic_category()}; }

}  // namespace

std::string read_file(const fs::path& path) {
    std::error_code cause;
    const bool is_regular = fs::is_regular_file(path, cause);
    if (cause) throw make_file_error("read", path, cause);
    if (!is_regular) throw Error{fmt::format("Cannot read {}: it is not a regular file.", path.string())};
    if (fs::file_size(path) > max_file_bytes)
        throw Error{fmt::format("Cannot read {}: it is larger than {} GiB.", path.string(), max_file_bytes >> 30U)};
    std::ifstream file{path, std::ios::binary};
    if (!file) throw make_file_error("read", path, get_last_system_error());
    // Uses the size of the opened file: an editor may have replaced `path` since the check above.
    const std::streamoff size = file.rdbuf()->pubseekoff(0, std::ios::end);
    file.rdbuf()->pubseekpos(0);
    std::string bytes(static_cast<size_t>(std::max<std::streamoff>(size, 0)), '\0');
    file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    if (file.bad()) throw make_file_error("read", path, get_last_system_error());
    bytes.resize(static_cast<size_t>(file.gcount()));
    return bytes;
}

void write_file_atomically(const fs::path& path, std::string_view bytes) {
    const AtomicFile file{path};
    file.write(bytes);
    file.commit();
}

fs::path get_user_directory(const char* variable, const char* fallback) {
    const char* configured = std::getenv(variable);
    if (configured != nullptr && *configured == '/') return fs::path{configured} / "clview";
    const char* home = std::getenv("HOME");
    return fs::path{home != nullptr ? home : "/nonexistent"} / fallback / "clview";
}

std::string get_lower_extension(const fs::path& path) { return to_lower_case(path.extension().string()); }

std::vector<fs::path> list_directory(const fs::path& directory) {
    std::error_code ignored;
    const std::set<fs::path> paths{fs::directory_iterator{directory, ignored}, fs::directory_iterator{}};
    return {paths.begin(), paths.end()};
}

}  // namespace clview::detail
