// The megakernel and wavefront schedules of the stages in kernels/integrator/stages.h.
#pragma once

#include <memory>

#include "integrator/path_guiding.h"
#include "shared/adaptive_sampling.h"

namespace clview::detail {

struct PathLaunch {
    SceneArguments scene;
    const PathGuiding::Buffers& guiding;
    const Buffer<SampleRun>& runs;
    const Buffer<CameraSample>& samples;
    const Buffer<glm::vec4>& primary_hits;
    const Buffer<u32>& ray_count;
    u64 capacity;  // maximum path count of any launch of this job
};

class Schedule {
public:
    virtual ~Schedule() = default;

    virtual void set_program(const Program& program) = 0;

    // Enqueues the frame's path range, and returns the event of the first command.
    virtual cl::Event launch(const PathLaunch& paths) = 0;
};

std::unique_ptr<Schedule> make_megakernel(Context& context);
std::unique_ptr<Schedule> make_wavefront(Context& context);

// The maximum path count of one launch, limited by device memory.
u64 get_launch_capacity(const DeviceInfo& device);

}  // namespace clview::detail
