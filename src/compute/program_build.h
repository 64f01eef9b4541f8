#pragma once

#include <string>
#include <vector>

#include "compute/compiler.h"
#include "compute/diagnostics.h"
#include "compute/source.h"
#include "core/error.h"

namespace clview::detail {

enum class ProgramOrigin { fresh, cache };

std::string_view to_string(ProgramOrigin origin);

// The result of a ProgramRequest, as plain data.
struct ProgramBuild {
    std::string name;
    std::string binary;  // empty after a failure
    std::vector<KernelSignature> kernels;
    std::vector<Diagnostic> diagnostics;  // errors, or the warnings of a successful build
    std::vector<fs::path> dependencies;   // a change to any of these files invalidates the result
    ProgramOrigin origin = ProgramOrigin::fresh;
    std::string miss_reason;     // the cause of the cache miss, if origin is fresh
    double seconds = 0;          // from this request until the program can launch without further compilation
    double compile_seconds = 0;  // of the compilation that produced the binary, even if it is cached

    [[nodiscard]] bool has_succeeded() const { return !binary.empty(); }
    [[nodiscard]] std::string format_log() const { return to_string(diagnostics); }
};

class BuildError : public Error {
public:
    explicit BuildError(ProgramBuild failed)
        : Error{failed.name + " failed to compile.\n" + failed.format_log()}, build{std::move(failed)} {}

    ProgramBuild build;
};

// Loads the binary from the disk cache, or compiles it in a helper process. Blocking and thread-safe. Compile errors
// are returned in the result, not thrown.
ProgramBuild build_program(const DeviceInfo& device, const ProgramRequest& request);

// Whether build_program would hit the disk cache.
bool is_cached(const DeviceInfo& device, const ProgramRequest& request);

inline constexpr std::string_view source_dump_extension = ".expanded.cl";

// Makes this process and its children write each program's expanded source to `directory`/NAME.expanded.cl. It calls
// setenv, so call it before other threads start.
void dump_sources_to(const fs::path& directory);

}  // namespace clview::detail
