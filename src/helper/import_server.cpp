#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "core/text.h"
#include "helper/assimp/scene.h"
#include "helper/servers.h"
#include "io/model/assimp/import_serialization.h"
#include "process/child_process.h"

namespace clview::detail {
namespace {

// Both limits scale with the file size, with a large margin for compressed files.
u64 get_importer_memory_limit(const fs::path& path) { return (u64{768} << 20U) + 300 * fs::file_size(path); }
u64 get_importer_cpu_limit(const fs::path& path) { return 5 + fs::file_size(path) / 100'000; }

void set_soft_limit(int resource, u64 value) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min<rlim_t>(value, limit.rlim_cur);
    setrlimit(resource, &limit);
}

// The bytes that already count towards RLIMIT_DATA. Under a sanitizer this is terabytes.
u64 get_data_segment_size() {
    std::ifstream statm{"/proc/self/statm"};
    u64 pages = 0;
    for (int field = 0; field < 6; ++field) statm >> pages;
    return pages * static_cast<u64>(sysconf(_SC_PAGESIZE));
}

ImportedScene import_within_limits(const fs::path& path) {
    const auto format_memory_error = [&] {
        return fmt::format("Assimp exceeded its memory limit of {}; the file is probably corrupt.",
                           format_mebibytes(get_importer_memory_limit(path)));
    };
    set_soft_limit(RLIMIT_CORE, 0);
    set_soft_limit(RLIMIT_CPU, get_importer_cpu_limit(path));
    // RLIMIT_CPU does not count blocking, as on a FIFO
    alarm(static_cast<unsigned>(20 * get_importer_cpu_limit(path)));
    set_soft_limit(RLIMIT_DATA, get_data_segment_size() + get_importer_memory_limit(path));
    try {
        return import_with_assimp(path);
    } catch (const std::exception& error) {
        // Assimp catches std::bad_alloc and reports its what() text.
        return {.error_message = std::strstr(error.what(), std::bad_alloc{}.what()) != nullptr ? format_memory_error()
                                                                                               : error.what()};
    }
}

}  // namespace

void serve_import(const fs::path& path) {
    std::ostringstream bytes;
    cereal::BinaryOutputArchive{bytes}(import_within_limits(path));
    Fields reply;
    reply.push_back(std::move(bytes).str());
    send_fields(parent_socket, reply);
}

}  // namespace clview::detail
