// Each command is defined in NAME_command.cpp (`bake` in render_command.cpp) and registered in main.cpp.
#pragma once

#include "cli/command.h"

namespace clview::detail {

Command make_window_command();
Command make_render_command();
Command make_bake_command();
Command make_merge_command();
Command make_settings_command();
Command make_bench_command();
Command make_devices_command();
Command make_info_command();
Command make_cache_command();

}  // namespace clview::detail
