#include "compute/program_build.h"

#include <algorithm>
#include <cstdlib>
#include <random>

#include <fmt/core.h>

#include "compute/program_cache.h"
#include "core/clock.h"
#include "core/hash.h"
#include "core/text.h"

namespace clview::detail {
namespace {

constexpr const char* dump_variable = "CLVIEW_DUMP_SOURCE";

void dump_source_if_enabled(const std::string& name, const std::string& text) {
    const char* directory = std::getenv(dump_variable);
    if (directory == nullptr) return;
    write_file_atomically(directory / fs::path{name}.filename().replace_extension(source_dump_extension), text);
}

// Drivers key their own caches on the options, so a unique define bypasses them.
std::string make_unique_define() {
    std::random_device random;
    return fmt::format(" -DCLVIEW_FRESH_{:08x}{:08x}", random(), random());
}

// PoCL 3.1 aborts when two of its devices run the same binary concurrently, so each additional device gets its own.
std::string get_build_options(const DeviceInfo& device, const ProgramRequest& request) {
    const bool is_secondary_cpu =
        device.is_cpu() && std::ranges::any_of(list_devices(), [&](const DeviceInfo& other) {
            return other.index < device.index && other.is_cpu() && other.platform == device.platform;
        });
    return request.options + (is_secondary_cpu ? fmt::format(" -DCLVIEW_DEVICE_{}", device.index) : "");
}

CacheKey make_cache_key(const DeviceInfo& device, const ProgramRequest& request, const ExpandedSource& source) {
    return {request.name, compute_content_hash(source.text), get_build_options(device, request), device.get_identity()};
}

}  // namespace

std::string_view to_string(ProgramOrigin origin) { return origin == ProgramOrigin::cache ? "cache" : "fresh"; }

bool is_cached(const DeviceInfo& device, const ProgramRequest& request) {
    return !request.fresh && ProgramCache{}.find_entry(make_cache_key(device, request, expand_source(request))).entry;
}

ProgramBuild build_program(const DeviceInfo& device, const ProgramRequest& request) {
    const Stopwatch stopwatch;
    ExpandedSource source = expand_source(request);
    dump_source_if_enabled(request.name, source.text);

    const ProgramCache cache;
    const CacheKey key = make_cache_key(device, request, source);
    // PoCL assembles a binary from the files in its own cache, and returns an empty one while another build rewrites
    // them.
    const FileDescriptor key_lock = request.fresh ? FileDescriptor{} : cache.lock_key(key);
    CacheLookup lookup =
        request.fresh ? CacheLookup{.miss_reason = "a fresh build was requested"} : cache.find_entry(key);
    const ProgramOrigin origin = lookup.entry ? ProgramOrigin::cache : ProgramOrigin::fresh;
    CacheEntry entry = std::move(lookup.entry).value_or(CacheEntry{.key = key});
    if (origin == ProgramOrigin::fresh) {
        entry.output =
            compile_in_helper(device, source.text, key.options + (request.fresh ? make_unique_define() : ""));
        entry.compile_seconds = stopwatch.get_elapsed_seconds();
        if (!entry.output.binary.empty()) cache.store_entry(entry);
    }

    std::vector<Diagnostic> diagnostics = parse_build_log(entry.output.log, source);
    if (entry.output.binary.empty() && !std::ranges::contains(diagnostics, "error", &Diagnostic::severity))
        diagnostics.push_back({.severity = "error", .message = std::string{trim_whitespace(entry.output.log)}});
    return {.name = request.name,
            .binary = std::move(entry.output.binary),
            .kernels = parse_signatures(entry.output.signatures),
            .diagnostics = std::move(diagnostics),
            .dependencies = std::move(source.dependencies),
            .origin = origin,
            .miss_reason = std::move(lookup.miss_reason),
            .seconds = stopwatch.get_elapsed_seconds(),
            .compile_seconds = entry.compile_seconds};
}

void dump_sources_to(const fs::path& directory) {
    fs::create_directories(directory);
    setenv(dump_variable, fs::absolute(directory).c_str(), 1);
}

}  // namespace clview::detail
