#include "job/scene_benchmark.h"

#include "job/engine_factory.h"
#include "job/render_job.h"

namespace clview::detail {
namespace {

std::vector<std::pair<std::string, View>> list_bench_scenes(const View& view) {
    if (!view.inputs.files.empty() || !view.inputs.environment.empty()) return {{make_title(view.inputs), view}};
    std::vector<std::pair<std::string, View>> scenes;
    for (const std::string environment : {"studio", "sky"})
        scenes.emplace_back("demo, " + environment, view).second.inputs.environment = environment;
    return scenes;
}

// A CPU gets a smaller image and more time, so that it also gets past path guiding's training samples.
View apply_bench_defaults(View view, const SweptValues& swept_values, const DeviceInfo& device) {
    for (const auto& [key, value] : swept_values) view.values[key] = value;
    if (device.is_cpu()) view.values.emplace("render.size", "480,270");
    if (!view.values.contains("render.samples")) view.values.emplace("render.seconds", device.is_cpu() ? "3" : "1");
    return view;
}

void time_scene(View view, const std::shared_ptr<Context>& context, bool fresh, const JobCallbacks& callbacks,
                SceneTiming& timing) {
    const Stopwatch stopwatch;
    Engine engine{
        std::move(view), context->get_device(), {.bypass_cache = fresh, .on_timeout = callbacks.on_kernel_timeout}};
    engine.attach_context(context);
    wait_for_engine(engine, callbacks.log);
    timing.ready_seconds = stopwatch.get_elapsed_seconds();
    timing.size = engine.get_settings().render.get_image_size();
    timing.triangles = engine.get_scene_info().triangle_count;
    RenderJob job{engine, "bench.png"};
    job.run();
    timing.status = job.get_status();
}

}  // namespace

void time_scene_variants(const View& view, const std::vector<Sweep>& sweeps, const std::shared_ptr<Context>& context,
                         bool fresh, const JobCallbacks& callbacks,
                         const std::function<void(const SceneTiming& timing)>& on_timing) {
    for (const auto& [name, scene] : list_bench_scenes(view)) {
        for (const SweptValues& swept_values : list_combinations(sweeps)) {
            SceneTiming timing{name, swept_values};
            time_scene(apply_bench_defaults(scene, swept_values, context->get_device()), context, fresh, callbacks,
                       timing);
            on_timing(timing);
        }
    }
}

}  // namespace clview::detail
