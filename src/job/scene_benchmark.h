// Times the path tracer under each combination of swept settings.
#pragma once

#include <functional>
#include <memory>

#include "job/job_callbacks.h"
#include "job/sweep.h"
#include "render/engine.h"

namespace clview::detail {

struct SceneTiming {
    std::string scene;
    SweptValues swept_values;
    Size size;
    u64 triangles = 0;
    double ready_seconds = 0;  // scene loading, BVH build and program builds
    Status status;
};

// Calls `on_timing` after each variant. If `view` has no inputs, times the demo scene under each built-in environment.
// `fresh` bypasses the program caches.
void time_scene_variants(const View& view, const std::vector<Sweep>& sweeps, const std::shared_ptr<Context>& context,
                         bool fresh, const JobCallbacks& callbacks,
                         const std::function<void(const SceneTiming& timing)>& on_timing);

}  // namespace clview::detail
