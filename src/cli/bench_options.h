// The options of `clview bench`.
#pragma once

#include "cli/view_options.h"
#include "job/sweep.h"

namespace clview::detail {

struct BenchOptions {
    ViewOptions view;
    std::vector<Sweep> sweeps;
    bool json = false;
};

std::vector<Option> make_options(BenchOptions& options);

// Formats each entry as "KEY=VALUE ".
std::string format_label(const SweptValues& swept_values);

}  // namespace clview::detail
