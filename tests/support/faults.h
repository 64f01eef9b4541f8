// Inserts the OpenCL layer of tests/faults/layer between clview and the driver. The test program must depend on
// fault_layer.
#pragma once

#include <string>
#include <vector>

#include "support/directories.h"

namespace clview::detail {

inline fs::path get_fault_log_path() { return get_scratch_directory() / "faults.log"; }

// The environment that enables the layer with `variables`, which layer.h lists. Clears the log.
inline std::vector<std::string> make_fault_environment(std::vector<std::string> variables) {
    write_file_atomically(get_fault_log_path(), "");
    variables.push_back("OPENCL_LAYERS=" + (get_build_directory() / "libfault_layer.so").string());
    variables.push_back("FAULT_LOG=" + get_fault_log_path().string());
    return variables;
}

}  // namespace clview::detail
