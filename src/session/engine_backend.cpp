#include "session/engine_backend.h"

#include "core/clock.h"
#include "core/quantile.h"
#include "render/engine.h"

namespace clview::detail {
namespace {

constexpr size_t max_present_time_count = 101;

Context& attach_display_context(Engine& engine, DisplayDriver& display_driver, const DeviceInfo& device) {
    engine.attach_context(display_driver.make_context(device));
    return engine.get_context();
}

}  // namespace

EngineBackend::EngineBackend(Engine& engine, DisplayDriver& display_driver, const DeviceInfo& device)
    : engine_{engine}, slots_{display_driver, attach_display_context(engine, display_driver, device)} {}

void EngineBackend::set_view(Size size, u64 serial) {
    size_ = size;
    serial_ = serial;
}

bool EngineBackend::request_interop(Interop interop) {
    if (!slots_.request_interop(interop)) return false;
    present_seconds_.clear();
    return true;
}

double EngineBackend::compute_present_seconds() const {
    return present_seconds_.empty() ? 0 : quantile(present_seconds_, 0.5);
}

void EngineBackend::restart(const RenderRegion& region) { engine_.restart(region); }

bool EngineBackend::raise_sample_limit(int sample_limit) { return engine_.raise_sample_limit(sample_limit); }

void EngineBackend::render_step(double seconds, int max_sample_count) {
    engine_.render_step(seconds, max_sample_count);
}

void EngineBackend::pause_rendering() { engine_.pause_rendering(); }

void EngineBackend::finish_queue() { engine_.finish_queue(); }

void EngineBackend::resolve_frame() { resolved_image_.emplace(engine_.resolve_device_image()); }

void EngineBackend::present_frame(bool is_reduced, double seconds_per_sample) {
    slots_.enqueue_frame(resolved_image_.value(), size_,
                         {.is_reduced = is_reduced,
                          .is_fallback = engine_.get_renderer_state().is_fallback,
                          .sample_count = engine_.get_sample_count(),
                          .serial = serial_,
                          .seconds_per_sample = seconds_per_sample});
    resolved_image_.reset();
}

void EngineBackend::present_frame_and_wait(bool is_reduced, double seconds_per_sample) {
    const bool includes_allocation = !slots_.has_allocated_slot(size_);
    const Stopwatch stopwatch;
    present_frame(is_reduced, seconds_per_sample);
    engine_.finish_queue();
    if (includes_allocation) return;
    present_seconds_.push_back(stopwatch.get_elapsed_seconds());
    if (present_seconds_.size() > max_present_time_count) present_seconds_.pop_front();
}

RenderProgress EngineBackend::get_progress() const {
    const RendererState state = engine_.get_renderer_state();
    return {state.sample_count, state.is_finished, state.is_provisional};
}

double EngineBackend::get_render_seconds() { return engine_.get_status().render_seconds; }

}  // namespace clview::detail
