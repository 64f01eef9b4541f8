// Creates engines for headless jobs, and recovers from device errors.
#pragma once

#include "compute/device_error.h"
#include "job/job_callbacks.h"
#include "render/engine.h"

namespace clview::detail {

struct EngineFactoryOptions {
    std::string device = "auto";  // as --device takes it
    bool fresh = false;           // bypasses the program caches
    bool film_only = false;       // the output is a film file
};

// Holds the selected devices, minus those that have failed.
class EngineFactory {
public:
    EngineFactory(EngineFactoryOptions options, JobCallbacks callbacks);

    // Returns an engine that is still loading. The fastest device is its primary device, and the others add samples.
    [[nodiscard]] std::unique_ptr<Engine> start_engine(View view, bool is_batch = false);

    // Calls `render` with an engine that is loading `view`: that of the previous call if it can be reused. After a
    // DeviceError, repeats with a new engine for as long as recover_from() succeeds and `output` can be restarted.
    void run_job(const View& view, const fs::path& output, const std::function<void(Engine& engine)>& render);

    // Call after the last engine has failed and been destroyed. Makes the next engine use less memory or another
    // device, and logs that. Returns false if neither is possible.
    bool recover_from(const DeviceError& error);
    void reset_memory_limits() { limits_ = {}; }

private:
    struct MemoryLimits {
        u64 scratch_bytes = ~u64{0};
        int tile_side = 0;  // 0 leaves render.tile unchanged
    };

    bool reduce_memory_use(const DeviceError& error);
    bool drop_primary_device(const DeviceError& error);

    EngineFactoryOptions options_;
    JobCallbacks callbacks_;
    std::vector<DeviceInfo> devices_;
    MemoryLimits limits_;
    std::shared_ptr<Context> context_;  // context_ and render_ belong to the last engine
    RenderSettings render_;
    std::unique_ptr<Engine> reusable_engine_;  // kept by run_job()
};

// Blocks until `engine` is ready, and logs its messages.
void wait_for_engine(Engine& engine, const LogCallback& log);

}  // namespace clview::detail
