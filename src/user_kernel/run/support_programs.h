// The built-in programs that running and displaying a user kernel requires.
#pragma once

#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {

// The program of kernels/workbench/workbench.cl.
ProgramRequest make_workbench_program_request();

// Builds the other programs needed to run and display `user_kernel` with inputs of `input_formats`, so that no frame
// waits for the compiler. Blocking and thread-safe.
void build_supporting_programs(Context& context, const UserKernel& user_kernel,
                               const std::vector<PixelFormat>& input_formats);

}  // namespace clview::detail
