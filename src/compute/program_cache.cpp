#include "compute/program_cache.h"

#include <fcntl.h>

#include <algorithm>
#include <thread>

#include "core/cancellation.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/hash.h"
#include "process/fields.h"

namespace clview::detail {
namespace {

// Entries of one program share a file name prefix, so that explain_miss can find the previous entry.
std::string get_entry_prefix(const CacheKey& key) { return compute_content_hash(key.name).substr(0, 8); }

}  // namespace

fs::path ProgramCache::get_entry_path(const CacheKey& key) const {
    return directory_ / (get_entry_prefix(key) + "-" +
                         compute_content_hash(pack_fields({key.source_hash, key.options, key.device})) + ".bin");
}

std::optional<CacheEntry> ProgramCache::read_entry(const fs::path& path) {
    Fields checksum_and_body;
    try {
        checksum_and_body = unpack_fields(read_file(path));
    } catch (const Error&) {
        return std::nullopt;
    }
    if (checksum_and_body.size() != 2 || checksum_and_body[0] != compute_content_hash(checksum_and_body[1]))
        return std::nullopt;
    const Fields fields = unpack_fields(checksum_and_body[1]);
    if (fields.size() != 8) return std::nullopt;
    return CacheEntry{
        {fields[0], fields[1], fields[2], fields[3]}, {fields[4], fields[5], fields[6]}, std::stod(fields[7])};
}

CacheLookup ProgramCache::find_entry(const CacheKey& key) const {
    const fs::path path = get_entry_path(key);
    std::error_code ignored;
    if (!fs::exists(path, ignored)) return {.miss_reason = explain_miss(key)};
    auto entry = read_entry(path);
    if (!entry || entry->key != key) return {.miss_reason = "the cache entry was corrupt"};
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return {.entry = std::move(entry)};
}

std::string ProgramCache::explain_miss(const CacheKey& key) const {
    const std::string prefix = get_entry_prefix(key);
    for (const CacheFile& file : list_files()) {
        if (!file.path.filename().string().starts_with(prefix)) continue;
        const auto previous = read_entry(file.path);
        if (!previous) continue;
        if (previous->key.device != key.device) return "the device or its driver changed";
        return previous->key.options != key.options ? "the build options changed" : "the source changed";
    }
    return "no cache entry exists";
}

// Each key locks one byte of a shared file. The program name is not hashed, as the driver never sees it.
FileDescriptor ProgramCache::lock_key(const CacheKey& key) const {
    constexpr double timeout_seconds = 60;
    std::error_code ignored;
    fs::create_directories(directory_, ignored);
    FileDescriptor file{open((directory_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
    const off_t offset = std::stol(compute_content_hash(key.source_hash + key.options).substr(0, 7), nullptr, 16);
    using Lock = struct flock;
    const Lock byte_lock{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
    const Stopwatch stopwatch;
    while (fcntl(file.get(), F_OFD_SETLK, &byte_lock) != 0 && errno == EAGAIN &&
           stopwatch.get_elapsed_seconds() < timeout_seconds) {
        throw_if_cancelled();
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
    }
    return file;
}

void ProgramCache::store_entry(const CacheEntry& entry) const {
    const auto& [key, output, seconds] = entry;
    const std::string body = pack_fields({key.name, key.source_hash, key.options, key.device, output.binary, output.log,
                                          output.signatures, std::to_string(seconds)});
    std::error_code ignored;
    fs::create_directories(directory_, ignored);
    try {
        write_file_atomically(get_entry_path(key), pack_fields({compute_content_hash(body), body}));
    } catch (const Error&) {
        return;  // a full or read-only disk only causes a rebuild next time
    }
    u64 total = 0;
    for (const CacheFile& file : list_files()) {
        total += file.bytes;
        if (total > limit_bytes_) fs::remove(file.path, ignored);
    }
}

std::vector<CacheFile> ProgramCache::list_files() const {
    std::vector<CacheFile> found;
    std::error_code error;  // another process may be evicting entries too
    for (const fs::directory_entry& file : fs::directory_iterator{directory_, error}) {
        CacheFile cache_file{file.path(), file.file_size(error), file.last_write_time(error)};
        if (!error && cache_file.path.extension() == ".bin") found.push_back(std::move(cache_file));
    }
    std::ranges::sort(found, std::ranges::greater{}, &CacheFile::last_used);
    return found;
}

}  // namespace clview::detail
