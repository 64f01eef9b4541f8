// A secondary device that traces samples of the engine's image on its own thread.
#pragma once

#include <condition_variable>
#include <mutex>

#include "film/raw_film.h"
#include "render/multi_device/load_balancer.h"
#include "render/renderer.h"

namespace clview::detail {

struct WorkRequest {
    Settings settings;
    std::shared_ptr<const HostScene> host;
    RenderRegion region;
};

// Shared by the engine's thread and the workers. Device 0 is the primary device.
struct SharedState {
    struct DeviceOutput {
        std::optional<RawFilm> partial_film;  // not yet taken by the scheduler
        int delivered_samples = 0;            // for the current request, including those in partial_film
        std::string error_message;            // not yet logged by the scheduler
    };

    std::mutex mutex;  // guards all other members
    std::condition_variable state_changed;
    std::shared_ptr<const WorkRequest> work_request;  // null while there is no work
    LoadBalancer load_balancer;
    std::vector<DeviceOutput> outputs;
    bool paused = false;  // workers deliver their samples and wait
    bool stop_requested = false;
    double delivery_interval_seconds = 0;
};

// Runs the worker for `device_index` until stop_requested is set or the device fails.
void run_device_worker(SharedState& shared_state, size_t device_index, const DeviceInfo& device, bool bypass_cache);

}  // namespace clview::detail
