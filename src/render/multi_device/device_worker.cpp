#include "render/multi_device/device_worker.h"

#include "compute/device_error.h"
#include "core/cancellation.h"
#include "film/film.h"
#include "render/path_tracer_renderer.h"

namespace clview::detail {
namespace {

// The scheduler waits at most two steps for a worker's last samples.
constexpr double worker_step_seconds = 0.03;

// A device that is too slow is excluded for the rest of the request, so its speed is measured for at least this long.
constexpr double min_measurement_seconds = 0.25;

class DeviceWorker {
public:
    DeviceWorker(SharedState& shared_state, size_t device_index, const RendererOptions& options)
        : shared_state_{shared_state},
          device_index_{device_index},
          context_{options.context},
          renderer_{make_path_tracer_renderer(options, 0)} {}

    void run() {
        std::unique_lock lock{shared_state_.mutex};
        while (!shared_state_.stop_requested) {
            if (work_request_ != shared_state_.work_request) {
                work_request_ = shared_state_.work_request;
                if (work_request_) run_unlocked(lock, [&] { start_request(); });
                continue;
            }
            const int batch_size =
                work_request_ && !shared_state_.paused ? shared_state_.load_balancer.assign_samples(device_index_) : 0;
            const bool has_samples = work_request_ && shared_state_.load_balancer.loads[device_index_].samples >
                                                          shared_state_.outputs[device_index_].delivered_samples;
            if (has_samples && !shared_state_.outputs[device_index_].partial_film &&
                (batch_size == 0 || delivery_stopwatch_.get_elapsed_seconds() >
                                        std::max(shared_state_.delivery_interval_seconds, 30 * readback_seconds_))) {
                deliver_partial_film(lock);
            } else if (batch_size > 0) {
                trace_samples(lock, batch_size);
            } else {
                shared_state_.state_changed.wait(lock);
            }
        }
    }

private:
    static void run_unlocked(std::unique_lock<std::mutex>& lock, const std::function<void()>& work) {
        lock.unlock();
        work();
        lock.lock();
    }

    // Repacks the scene, because CPUs and GPUs use different BVH layouts.
    void load_scene(const std::shared_ptr<const HostScene>& host) {
        if (!loaded_scene_.host || host->packed != loaded_scene_.host->packed) {
            packed_ = repack_scene(*host->packed, host->edited->scene, context_->get_device().traits.bvh_layout,
                                   packed_.geometry ? &packed_ : nullptr);
            loaded_scene_.device_scene =
                std::make_shared<const DeviceScene>(upload_scene(*context_, packed_, loaded_scene_.device_scene.get()));
        }
        if (!loaded_scene_.host || host->environment != loaded_scene_.host->environment)
            loaded_scene_.environment =
                std::make_shared<const DeviceEnvironment>(upload_environment(*context_, *host->environment));
        loaded_scene_.host = host;
    }

    // A kernel's first launch can take seconds, which must be excluded from the device's measured speed.
    void warm_up() {
        renderer_->restart(RenderRegion::make_full_frame({1, 1}, 1));
        while (!renderer_->get_state().is_finished) renderer_->render_step(worker_step_seconds, 1);
        context_->finish();
    }

    void start_request() {
        load_scene(work_request_->host);
        UpdateResult update;
        renderer_->apply_settings(work_request_->settings, {}, loaded_scene_, update);
        for (renderer_->poll_results(update); renderer_->get_state().is_busy; renderer_->poll_results(update)) {
            throw_if_cancelled();
            std::this_thread::sleep_for(std::chrono::milliseconds{1});
        }
        Status status;
        renderer_->report_status(status);
        if (!status.error_message.empty()) throw Error{status.error_message};
        if (!std::exchange(is_warmed_up_, true)) warm_up();
        RenderRegion region = work_request_->region;
        region.sample_limit = max_samples;
        region.sample_indices.stream += static_cast<u32>(device_index_) * max_samples;
        renderer_->restart(region);
        delivery_stopwatch_ = {};
        busy_seconds_ = 0;
    }

    void trace_samples(std::unique_lock<std::mutex>& lock, int batch_size) {
        const int initial_samples = renderer_->get_state().sample_count;
        run_unlocked(lock, [&] {
            const Stopwatch stopwatch;
            renderer_->render_step(worker_step_seconds, initial_samples + batch_size);
            const cl::Event previous_event = std::exchange(in_flight_event_, context_->enqueue_marker());
            if (previous_event() != nullptr)
                check_status(previous_event.wait(), "wait for an event on", context_->get_device().name);
            context_->get_timer().take_times();
            busy_seconds_ += stopwatch.get_elapsed_seconds();
        });
        if (work_request_ != shared_state_.work_request || renderer_->get_state().sample_count == initial_samples)
            return;
        LoadBalancer::DeviceLoad& load = shared_state_.load_balancer.loads[device_index_];
        load.samples += renderer_->get_state().sample_count - initial_samples;
        load.samples_per_second = load.samples / busy_seconds_;
        if (!shared_state_.load_balancer.is_too_slow(device_index_)) return;
        if (busy_seconds_ < min_measurement_seconds)
            load.samples_per_second = 0;
        else
            load.samples = shared_state_.outputs[device_index_].delivered_samples;
    }

    void deliver_partial_film(std::unique_lock<std::mutex>& lock) {
        RawFilm partial_film;
        run_unlocked(lock, [&] {
            const Stopwatch finish_stopwatch;
            context_->finish();
            busy_seconds_ += finish_stopwatch.get_elapsed_seconds();
            const Stopwatch read_stopwatch;
            partial_film = renderer_->get_capabilities().accumulator->get_film().take_raw_film();
            readback_seconds_ = read_stopwatch.get_elapsed_seconds();
        });
        delivery_stopwatch_ = {};
        if (work_request_ != shared_state_.work_request) return;
        SharedState::DeviceOutput& output = shared_state_.outputs[device_index_];
        shared_state_.load_balancer.loads[device_index_].samples = output.delivered_samples +=
            partial_film.sample_count;
        output.partial_film = std::move(partial_film);
        shared_state_.state_changed.notify_all();
    }

    SharedState& shared_state_;
    size_t device_index_;
    std::shared_ptr<Context> context_;
    std::unique_ptr<Renderer> renderer_;
    std::shared_ptr<const WorkRequest> work_request_;
    PackedScene packed_;
    LoadedScene loaded_scene_;
    cl::Event in_flight_event_;
    Stopwatch delivery_stopwatch_;
    double readback_seconds_ = 0;
    double busy_seconds_ = 0;
    bool is_warmed_up_ = false;
};

}  // namespace

void run_device_worker(SharedState& shared_state, size_t device_index, const DeviceInfo& device, bool bypass_cache) {
    try {
        DeviceWorker{shared_state,
                     device_index,
                     {.context = std::make_shared<Context>(device), .bypass_cache = bypass_cache, .film_only = true}}
            .run();
    } catch (const std::exception& error) {
        const std::scoped_lock lock{shared_state.mutex};
        SharedState::DeviceOutput& output = shared_state.outputs[device_index];
        output.error_message = describe_dropped_device(device, error);
        shared_state.load_balancer.loads[device_index] = {.samples = output.delivered_samples, .is_available = false};
        shared_state.state_changed.notify_all();
    }
}

}  // namespace clview::detail
