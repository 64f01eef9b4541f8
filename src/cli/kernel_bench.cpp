#include "cli/kernel_bench.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "cli/console.h"
#include "cli/crash_guard.h"
#include "cli/json_output.h"
#include "cli/text_output.h"
#include "compute/device_selection.h"
#include "core/json.h"
#include "core/text.h"
#include "job/kernel_benchmark.h"

namespace clview::detail {
namespace {

void print_timings(const std::vector<KernelTiming>& timings, const std::string& device) {
    std::vector<std::string> labels;
    size_t width = 0;
    for (const KernelTiming& timing : timings) {
        width = std::max(width, labels.emplace_back(format_label(timing.swept_values)).size());
    }
    const auto get_median_ms = [](const KernelTiming& timing) {
        return timing.error_message.empty() ? timing.median_ms : HUGE_VAL;
    };
    const KernelTiming* fastest = &*std::ranges::min_element(timings, {}, get_median_ms);
    print_text("{}\n{:{}} {:>10} {:>10} {:>9} {:>10} {:>8} {:>9}\n", device, "", width, "median ms", "spread ms",
               "host ms", "memory", "local B", "private B");
    for (size_t i = 0; i < timings.size(); ++i) {
        const KernelTiming& timing = timings[i];
        if (!timing.error_message.empty()) {
            print_text("{:{}} failed: {}\n", labels[i], width, timing.error_message);
            continue;
        }
        print_text(
            "{:{}} {:10.3f} {:10.3f} {:9.3f} {:>10} {:8} {:9}{}{}\n", labels[i], width, timing.median_ms,
            timing.interquartile_range_ms, timing.host_ms, format_mebibytes(timing.memory_bytes), timing.local_bytes,
            timing.private_bytes, &timing == fastest && timings.size() > 1 ? "  fastest" : "",
            timing.has_output_changed ? fmt::format("  OUTPUT CHANGED by up to {:.3g}", timing.max_difference) : "");
    }
}

void print_timings_as_json(const std::vector<KernelTiming>& timings, const std::string& device) {
    auto variants = Json::array();
    for (const KernelTiming& timing : timings) {
        variants.push_back({{"values", Values{timing.swept_values.begin(), timing.swept_values.end()}}});
        if (!timing.error_message.empty())
            variants.back()["failure"] = timing.error_message;
        else
            variants.back().update({{"median_ms", timing.median_ms},
                                    {"spread_ms", timing.interquartile_range_ms},
                                    {"host_ms", timing.host_ms},
                                    {"memory_bytes", timing.memory_bytes},
                                    {"local_bytes", timing.local_bytes},
                                    {"private_bytes", timing.private_bytes},
                                    {"output_changed", timing.has_output_changed},
                                    {"largest_difference", timing.max_difference}});
    }
    print_json({{"device", device}, {"variants", variants}});
}

}  // namespace

int run_kernel_bench(const View& view, const SourceFile& kernel, const BenchOptions& options) {
    fork_crash_guard();
    const auto context = std::make_shared<Context>(select_device(options.view.device));

    const std::vector<KernelTiming> timings =
        time_kernel_variants(view, kernel, options.sweeps, context, options.view.fresh, make_console_callbacks());
    (options.json ? print_timings_as_json : print_timings)(timings, context->get_device().name);
    return std::ranges::any_of(timings, [](const KernelTiming& timing) { return timing.error_message.empty(); }) ? 0
                                                                                                                 : 1;
}

}  // namespace clview::detail
