// The modes of clview-helper. Each replies on parent_socket.
#pragma once

#include "compute/device.h"

namespace clview::detail {

// Answers the requests of compile_in_helper until the socket is closed.
void serve_builds(const DeviceInfo& device);

// Answers check_device.
void serve_device_check(const DeviceInfo& device);

// Answers read_with_assimp. Limits this process's memory, CPU time and wall time first.
void serve_import(const fs::path& path);

}  // namespace clview::detail
