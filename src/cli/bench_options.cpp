#include "cli/bench_options.h"

#include <fmt/core.h>

#include "cli/user_kernel_options.h"
#include "core/error.h"
#include "core/text.h"

namespace clview::detail {

std::vector<Option> make_options(BenchOptions& options) {
    const auto sweep = [&options](const std::string& text) {
        const auto [key, list] = split_assignment(text, "KEY=A,B,...");
        const std::vector<std::string_view> values = split_text(list, ",");
        if (values.empty()) throw UsageError{fmt::format("--sweep {} has no values.", key)};
        options.sweeps.push_back({key, {values.begin(), values.end()}});
    };
    std::vector<Option> all = make_options(options.view);
    all.push_back({"--sweep", "KEY=A,B,...",
                   "Sweep a setting, a user kernel's parameter or macro, or `local` (the work-group size)", sweep});
    all.push_back(make_flag("--json", "Print JSON", options.json));
    return all;
}

std::string format_label(const SweptValues& swept_values) {
    std::string label;
    for (const auto& [key, value] : swept_values) label += fmt::format("{}={} ", key, value);
    return label;
}

}  // namespace clview::detail
