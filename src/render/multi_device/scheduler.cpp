#include "render/multi_device/scheduler.h"

#include <algorithm>

#include "film/film.h"
#include "render/multi_device/device_worker.h"

namespace clview::detail {
namespace {

// Workers start only this long after a restart: their samples would be obsolete while the view keeps changing.
constexpr double debounce_seconds = 0.2;

constexpr double pause_timeout_seconds = 1;

}  // namespace

MultiDeviceScheduler::MultiDeviceScheduler(const std::vector<DeviceInfo>& devices, const RendererOptions& options)
    : device_names_{options.context->get_device().name},
      interactive_{options.interactive},
      shared_state_{std::make_shared<SharedState>()} {
    shared_state_->load_balancer.loads.resize(devices.size() + 1);
    shared_state_->outputs.resize(devices.size() + 1);
    shared_state_->delivery_interval_seconds = interactive_ ? 0.3 : 2;
    for (const DeviceInfo& device : devices) {
        threads_.emplace_back([state = shared_state_, device_index = device_names_.size(),
                               bypass_cache = options.bypass_cache,
                               device] { run_device_worker(*state, device_index, device, bypass_cache); });
        device_names_.push_back(device.name);
    }
}

MultiDeviceScheduler::~MultiDeviceScheduler() {
    const std::scoped_lock lock{shared_state_->mutex};
    shared_state_->stop_requested = true;
    shared_state_->state_changed.notify_all();
}

void MultiDeviceScheduler::preload_scene(const Settings& settings, const LoadedScene& loaded_scene) {
    if (interactive_) return;
    const std::scoped_lock lock{shared_state_->mutex};
    shared_state_->work_request = std::make_shared<const WorkRequest>(
        WorkRequest{settings, loaded_scene.host, RenderRegion::make_full_frame({1, 1}, 1)});
    shared_state_->paused = true;
    shared_state_->state_changed.notify_all();
}

void MultiDeviceScheduler::start_request(Film& film, const Settings& settings, const LoadedScene& loaded_scene,
                                         const RenderRegion& region) {
    WorkRequest work_request{settings, loaded_scene.host, region};
    work_request.region.keep_half_buffers = !film.get_half_buffer().empty();
    work_request_ = std::make_shared<const WorkRequest>(std::move(work_request));
    film_ = &film;
    restart_stopwatch_ = {};
    step_stopwatch_.reset();
    busy_seconds_ = 0;
    initial_samples_.reset();
    collected_samples_ = 0;
}

void MultiDeviceScheduler::cancel_request() {
    work_request_.reset();
    const std::scoped_lock lock{shared_state_->mutex};
    shared_state_->work_request = nullptr;
    for (LoadBalancer::DeviceLoad& load : shared_state_->load_balancer.loads)
        load = {.is_available = load.is_available};
    for (SharedState::DeviceOutput& output : shared_state_->outputs) output = {.error_message = output.error_message};
}

// Waits up to `timeout_seconds` for samples that are traced but not yet delivered.
void MultiDeviceScheduler::collect_partial_films(double timeout_seconds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>{timeout_seconds};
    for (size_t device = 1; device < device_names_.size(); ++device) {
        std::unique_lock lock{shared_state_->mutex};
        SharedState::DeviceOutput& output = shared_state_->outputs[device];
        const auto is_resolved = [&] {
            return output.partial_film ||
                   output.delivered_samples == shared_state_->load_balancer.loads[device].samples;
        };
        while (shared_state_->state_changed.wait_until(lock, deadline, is_resolved) && output.partial_film) {
            const RawFilm partial_film = *std::exchange(output.partial_film, std::nullopt);
            shared_state_->state_changed.notify_all();
            lock.unlock();
            film_->add_raw_film(partial_film);
            collected_samples_ += partial_film.sample_count;
            lock.lock();
        }
    }
}

int MultiDeviceScheduler::distribute_samples(int max_sample_count, double seconds) {
    if (!work_request_) return max_sample_count;
    const Film& film = *film_;
    if (!initial_samples_) initial_samples_ = film.get_sample_count();
    if (step_stopwatch_) busy_seconds_ += step_stopwatch_->get_elapsed_seconds();
    const int target_samples = std::min(max_sample_count, work_request_->region.sample_limit);

    std::unique_lock lock{shared_state_->mutex};
    LoadBalancer& load_balancer = shared_state_->load_balancer;
    const int primary_samples = film.get_sample_count() - *initial_samples_ - collected_samples_;
    if (primary_samples > load_balancer.loads[0].samples)
        load_balancer.loads[0] = {primary_samples, primary_samples / busy_seconds_};
    load_balancer.target_samples = target_samples - *initial_samples_;
    shared_state_->paused = false;
    if (!interactive_ || restart_stopwatch_.get_elapsed_seconds() > debounce_seconds)
        shared_state_->work_request = work_request_;
    shared_state_->state_changed.notify_all();
    const bool all_traced = load_balancer.get_remaining_samples() <= 0;
    const int batch_size = std::max(load_balancer.assign_samples(0), 1);
    lock.unlock();

    collect_partial_films(all_traced ? seconds : 0);
    step_stopwatch_.emplace();
    return std::min(target_samples, film.get_sample_count() + batch_size);
}

void MultiDeviceScheduler::pause_workers() {
    if (!work_request_) return;
    step_stopwatch_.reset();
    {
        const std::scoped_lock lock{shared_state_->mutex};
        shared_state_->paused = true;
        shared_state_->state_changed.notify_all();
    }
    if (film_->get_sample_count() < work_request_->region.sample_limit) collect_partial_films(pause_timeout_seconds);
}

std::vector<LogMessage> MultiDeviceScheduler::take_log_messages() {
    std::vector<LogMessage> messages;
    const std::scoped_lock lock{shared_state_->mutex};
    for (SharedState::DeviceOutput& output : shared_state_->outputs)
        if (!output.error_message.empty()) messages.push_back({std::exchange(output.error_message, "")});
    return messages;
}

void MultiDeviceScheduler::report_status(Status& status) const {
    if (!work_request_) return;
    const std::scoped_lock lock{shared_state_->mutex};
    status.devices.push_back(
        {device_names_[0], std::max(status.samples - initial_samples_.value_or(0) - collected_samples_, 0)});
    for (size_t device = 1; device < device_names_.size(); ++device) {
        const SharedState::DeviceOutput& output = shared_state_->outputs[device];
        status.devices.push_back(
            {device_names_[device],
             output.delivered_samples - (output.partial_film ? output.partial_film->sample_count : 0)});
        if (status.devices.back().samples > 0) status.device += " + " + device_names_[device];
    }
}

}  // namespace clview::detail
