// Renders the frames of a user kernel, and saves its buffers. `engine` must be ready, and `renderer` is its renderer.
#pragma once

#include <memory>

#include "io/video/video_writer.h"
#include "job/sequence_job.h"
#include "render/user_kernel_renderer.h"

namespace clview::detail {

struct UserKernelOutputs {
    std::vector<std::pair<std::string, fs::path>> saved_buffers;  // by buffer name
    std::optional<PixelFormat> raw_format;
};

// Advances the kernel's state and inputs to the first frame in render.frames, and returns the range to render. Throws
// UsageError if `output` cannot hold that range, or if a buffer in `outputs` does not exist.
FrameRange prepare_user_kernel_frames(Engine& engine, UserKernelRenderer& renderer, const fs::path& output,
                                      const UserKernelOutputs& outputs, const JobCallbacks& callbacks);

// `range` is from prepare_user_kernel_frames(). With an empty `output`, the frames are rendered and discarded.
std::unique_ptr<FrameSequence> make_user_kernel_sequence(Engine& engine, UserKernelRenderer& renderer, FrameRange range,
                                                         const fs::path& output, const UserKernelOutputs& outputs,
                                                         const LogCallback& log);

// Saves the buffers in `outputs`, and logs the picked pixel and the comparison result.
void write_user_kernel_results(UserKernelRenderer& renderer, const UserKernelOutputs& outputs, const LogCallback& log);

}  // namespace clview::detail
