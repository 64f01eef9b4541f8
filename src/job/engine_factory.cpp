#include "job/engine_factory.h"

#include <limits>

#include <fmt/core.h>

#include "compute/device_selection.h"
#include "job/film_file.h"
#include "job/stop_criteria.h"

namespace clview::detail {
namespace {

// The best BVH amortizes its build time above a number of paths per triangle. A time limit excludes loading, so under
// one the build time matters only in a batch.
u64 compute_best_bvh_triangle_limit(const RenderSettings& render, const DeviceInfo& device, bool is_batch) {
    constexpr u64 unlimited = std::numeric_limits<u64>::max();
    if (render.seconds > 0) return is_batch && render.seconds <= 1 ? 0 : unlimited;
    if (render.turntable_seconds > 0 || (render.noise > 0 && render.samples == 0)) return unlimited;
    const u64 paths = render.get_image_size().get_area() * get_stop_criteria(render).samples;
    return paths / (device.is_cpu() ? 32 : 512);
}

}  // namespace

EngineFactory::EngineFactory(EngineFactoryOptions options, JobCallbacks callbacks)
    : options_{std::move(options)}, callbacks_{std::move(callbacks)}, devices_{select_devices(options_.device)} {
    for (const std::string& warning : describe_missing_gpu_drivers(list_devices())) callbacks_.log(warning);
}

std::unique_ptr<Engine> EngineFactory::start_engine(View view, bool is_batch) {
    if (limits_.tile_side > 0) view.values["render.tile"] = std::to_string(limits_.tile_side);
    render_ = resolve_settings({}, view.values).render;
    context_.reset();
    const u64 triangles = compute_best_bvh_triangle_limit(render_, devices_.front(), is_batch);
    auto engine = std::make_unique<Engine>(std::move(view), devices_.front(),
                                           EngineOptions{.bypass_cache = options_.fresh,
                                                         .on_timeout = callbacks_.on_kernel_timeout,
                                                         .film_only = options_.film_only,
                                                         .secondary_devices = {devices_.begin() + 1, devices_.end()},
                                                         .max_optimized_bvh_triangles = triangles,
                                                         .on_files_opened = callbacks_.on_files_opened});
    context_ = std::make_shared<Context>(devices_.front());
    context_->get_scratch_budget().limit_bytes = limits_.scratch_bytes;
    engine->attach_context(context_);
    return engine;
}

void EngineFactory::run_job(const View& view, const fs::path& output,
                            const std::function<void(Engine& engine)>& render) {
    // A user kernel has state, such as its buffers and its input's position, so it gets an engine of its own.
    const bool runs_user_kernel = has_image_reader(view.inputs.files, view.values);
    if (runs_user_kernel || options_.film_only != is_film_file(output)) reusable_engine_.reset();
    options_.film_only = is_film_file(output);
    reset_memory_limits();
    for (bool is_retry = false;; is_retry = true) {
        try {
            // Any exception destroys the engine, which cancels its loads and builds.
            std::unique_ptr<Engine> engine = std::move(reusable_engine_);
            if (engine) {
                render_ = resolve_settings({}, view.values).render;
                engine->set_max_optimized_bvh_triangles(
                    compute_best_bvh_triangle_limit(render_, devices_.front(), false));
                engine->open_inputs(view.inputs, view.values, view.stored_index_keys);
            } else {
                engine = start_engine(view);
            }
            render(*engine);
            if (!runs_user_kernel && !is_retry) reusable_engine_ = std::move(engine);
            return;
        } catch (const DeviceError& error) {
            // A stream cannot be restarted, and a user kernel's fault would recur.
            if (output == "-" || runs_user_kernel || !recover_from(error)) throw;
        }
    }
}

bool EngineFactory::recover_from(const DeviceError& error) {
    return reduce_memory_use(error) || drop_primary_device(error);
}

// After a DeviceMemoryError, selects smaller queues or, once those are at their minimum, smaller tiles.
bool EngineFactory::reduce_memory_use(const DeviceError& error) {
    constexpr int max_tile_side = 1024, min_tile_side = 256;
    constexpr u64 tile_scratch_bytes = u64{64} << 20U;
    if (!context_ || dynamic_cast<const DeviceMemoryError*>(&error) == nullptr) return false;
    if (const u64 requested = context_->get_scratch_budget().requested_bytes; requested > ScratchBudget::min_bytes) {
        limits_.scratch_bytes = requested / 16;
        callbacks_.log(fmt::format("{} Retrying with smaller batches.", error.what()));
        return true;
    }
    // All film files of a job need the same tiling to be merged.
    if (options_.film_only) return false;
    const int longest_side = std::max(render_.size.x, render_.size.y);
    const int current_side = render_.tile > 0 ? std::min(render_.tile, longest_side) : longest_side;
    int side = max_tile_side;
    while (side >= current_side) side /= 2;
    if (side < min_tile_side) return false;
    limits_ = {tile_scratch_bytes, side};
    callbacks_.log(fmt::format("{} Retrying with render.tile={}.", error.what(), side));
    return true;
}

bool EngineFactory::drop_primary_device(const DeviceError& error) {
    if (devices_.size() == 1) return false;
    callbacks_.log(describe_dropped_device(devices_.front(), error));
    devices_.erase(devices_.begin());
    reset_memory_limits();
    return true;
}

void wait_for_engine(Engine& engine, const LogCallback& log) {
    for (const LogMessage& message : engine.wait_until_ready()) log(message.text);
}

}  // namespace clview::detail
