// `clview bench [MODEL]`: times the path tracer's kernels under each combination of swept settings.
#pragma once

#include "cli/bench_options.h"

namespace clview::detail {

// Prints a table or JSON. Without input files, times the demo scene under each built-in environment.
void run_scene_bench(const View& view, const BenchOptions& options);

}  // namespace clview::detail
