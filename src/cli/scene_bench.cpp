#include "cli/scene_bench.h"

#include <fmt/core.h>

#include "cli/console.h"
#include "cli/json_output.h"
#include "cli/text_output.h"
#include "compute/device_selection.h"
#include "core/json.h"
#include "core/text.h"
#include "job/run_statistics.h"
#include "job/scene_benchmark.h"

namespace clview::detail {
namespace {

void print_scene_timing(const SceneTiming& timing) {
    const Status& status = timing.status;
    print_text("\n{}: {} triangles, {}, {} {}\n", timing.scene, format_thousands(timing.triangles),
               to_string(timing.size), status.kernel, format_label(timing.swept_values));
    print_text("  ready in {:.2f} s; {} samples in {:.2f} s; {:.1f} Msamples/s, {:.1f} Mrays/s; {} on the device\n",
               timing.ready_seconds, status.samples, status.render_seconds, status.samples_per_second / 1e6,
               status.rays_per_second / 1e6, format_mebibytes(status.get_memory_bytes()));
    for (const KernelStatus& kernel_status : status.kernel_times)
        print_text("  {:<12} {:9.1f} ms {:5.1f}% {:6} launches\n", kernel_status.name, 1000 * kernel_status.seconds,
                   100 * kernel_status.seconds / status.render_seconds, kernel_status.launch_count);
}

Json to_json(const SceneTiming& timing) {
    Json json{{"scene", timing.scene},
              {"values", Values{timing.swept_values.begin(), timing.swept_values.end()}},
              {"size", {timing.size.width, timing.size.height}},
              {"triangles", timing.triangles},
              {"ready_seconds", timing.ready_seconds}};
    json.update(parse_json(format_statistics(timing.status, {})));
    for (const char* run_level_key : {"interop", "first_picture_seconds", "frame_ms"}) json.erase(run_level_key);
    return json;
}

}  // namespace

void run_scene_bench(const View& view, const BenchOptions& options) {
    const auto context = std::make_shared<Context>(select_device(options.view.device));
    if (!options.json) print_text("{}\n", context->get_device().name);
    auto variants = Json::array();
    const auto on_timing = [&](const SceneTiming& timing) {
        if (options.json)
            variants.push_back(to_json(timing));
        else
            print_scene_timing(timing);
    };
    time_scene_variants(view, options.sweeps, context, options.view.fresh, make_console_callbacks(), on_timing);
    if (options.json) print_json({{"device", context->get_device().name}, {"variants", variants}});
}

}  // namespace clview::detail
