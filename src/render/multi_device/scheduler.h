#pragma once

#include "core/task_thread.h"
#include "render/renderer.h"

namespace clview::detail {

struct SharedState;
struct WorkRequest;

// Distributes samples over secondary devices and adds their partial films to the primary device's film. A device joins
// when it is ready; rendering continues without devices that are late or have failed.
class MultiDeviceScheduler {
public:
    MultiDeviceScheduler(const std::vector<DeviceInfo>& devices, const RendererOptions& options);
    MultiDeviceScheduler(const MultiDeviceScheduler&) = delete;
    MultiDeviceScheduler& operator=(const MultiDeviceScheduler&) = delete;
    ~MultiDeviceScheduler();

    // Call before the first start_request(), so that the workers upload the scene and build their programs in parallel
    // with the primary device.
    void preload_scene(const Settings& settings, const LoadedScene& loaded_scene);

    // Discards the workers' samples. Call before the film of start_request() is cleared or destroyed.
    void cancel_request();

    // Lets the workers add samples of the built-in path tracer to `film`, which has just been restarted with `region`.
    void start_request(Film& film, const Settings& settings, const LoadedScene& loaded_scene,
                       const RenderRegion& region);

    // Adds the delivered partial films, and returns the sample count at which the renderer's next step must stop. If
    // all remaining samples are assigned to workers, waits for them for at most `seconds`.
    int distribute_samples(int max_sample_count, double seconds);

    // Adds the samples that the workers have finished, and pauses them until the next distribute_samples().
    void pause_workers();

    // Returns each device failure once.
    std::vector<LogMessage> take_log_messages();

    void report_status(Status& status) const;

private:
    void collect_partial_films(double timeout_seconds);

    std::vector<std::string> device_names_;
    bool interactive_;
    std::shared_ptr<SharedState> shared_state_;
    std::shared_ptr<const WorkRequest> work_request_;
    Film* film_ = nullptr;  // valid while work_request_ is set
    Stopwatch restart_stopwatch_;
    std::optional<Stopwatch> step_stopwatch_;
    double busy_seconds_ = 0;
    std::optional<int> initial_samples_;  // the film's sample count before the first step
    int collected_samples_ = 0;
    std::vector<TaskThread> threads_;  // one per worker; cancelled and joined after the destructor's body
};

}  // namespace clview::detail
