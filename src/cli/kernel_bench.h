// `clview bench FILE.cl`: times a kernel under each combination of swept values.
#pragma once

#include "cli/bench_options.h"
#include "compute/source.h"

namespace clview::detail {

// Prints a table or JSON. Returns the exit status.
int run_kernel_bench(const View& view, const SourceFile& kernel, const BenchOptions& options);

}  // namespace clview::detail
