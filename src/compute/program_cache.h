// The disk cache of compiled programs, one checksummed file each. I/O errors are never fatal to a build.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compute/compiler.h"
#include "core/file_descriptor.h"

namespace clview::detail {

// All inputs that determine a binary.
struct CacheKey {
    std::string name;
    std::string source_hash;  // of the expanded source
    std::string options;
    std::string device;  // DeviceInfo::get_identity

    bool operator==(const CacheKey&) const = default;
};

struct CacheEntry {
    CacheKey key;
    CompilerOutput output;
    double compile_seconds = 0;
};

struct CacheLookup {
    std::optional<CacheEntry> entry;
    std::string miss_reason;  // such as "the source changed"
};

struct CacheFile {
    fs::path path;
    u64 bytes = 0;
    fs::file_time_type last_used;
};

class ProgramCache {
public:
    static constexpr u64 default_limit_bytes = 256U << 20U;

    explicit ProgramCache(fs::path directory = get_cache_directory() / "programs",
                          u64 limit_bytes = default_limit_bytes)
        : directory_{std::move(directory)}, limit_bytes_{limit_bytes} {}

    [[nodiscard]] CacheLookup find_entry(const CacheKey& key) const;

    // Locks `key` against other processes and threads until the result is closed. Returns without the lock after 60 s,
    // as the holder may be suspended, and immediately if the directory is not writable.
    [[nodiscard]] FileDescriptor lock_key(const CacheKey& key) const;

    // Also evicts the least recently used entries until the cache is within `limit_bytes`.
    void store_entry(const CacheEntry& entry) const;

    // Most recently used first.
    [[nodiscard]] std::vector<CacheFile> list_files() const;

    // std::nullopt if the file is missing or corrupt.
    static std::optional<CacheEntry> read_entry(const fs::path& path);

private:
    [[nodiscard]] fs::path get_entry_path(const CacheKey& key) const;
    [[nodiscard]] std::string explain_miss(const CacheKey& key) const;

    fs::path directory_;
    u64 limit_bytes_;
};

}  // namespace clview::detail
