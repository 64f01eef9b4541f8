// Programs are compiled in a helper process: on PoCL a build stalls the launches of every thread in its process, and
// any driver's compiler can crash. Helpers are reused, since starting one costs as much as a build.
#pragma once

#include <string>
#include <vector>

#include "compute/device.h"

namespace clview::detail {

inline constexpr int build_timeout_seconds = 300;

// Starts helpers for `device` until `build_count` are idle. Does not block.
void warm_up_compiler(const DeviceInfo& device, int build_count = 1);

struct CompilerOutput {
    std::string binary;      // empty after a failure
    std::string log;         // the driver's build log
    std::string signatures;  // see parse_signatures
};

// Thread-safe; concurrent calls use one helper each. A compiler crash or timeout is reported in the log.
// Cancellation kills the helper and throws CancelledError.
CompilerOutput compile_in_helper(const DeviceInfo& device, const std::string& source, const std::string& options);

enum class AddressSpace { value, global, constant, local };

struct ArgumentInfo {
    std::string name;
    std::string type;  // as declared, without qualifiers: "float4*", "image2d_t", "struct Particle*"
    AddressSpace space = AddressSpace::value;
    bool read_only = false;  // a pointer to const, or a read_only image
};

struct KernelSignature {
    std::string name;
    std::vector<ArgumentInfo> arguments;
};

// Drivers need not keep argument names in a binary, so signatures are serialized alongside it.
std::vector<KernelSignature> parse_signatures(std::string_view signatures);

}  // namespace clview::detail
