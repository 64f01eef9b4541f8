#pragma once

#include "io/video/frame_source.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {

// The result of the slow part of loading. `inputs` are shared with later builds, which continue at the same stream
// position.
struct LoadedUserKernel {
    std::shared_ptr<const UserKernel> user_kernel;
    std::shared_ptr<const UserKernel> baseline;  // selected by compare.with; may be null
    std::string baseline_name;
    std::vector<std::shared_ptr<FrameSource>> inputs;
};

// Blocking and thread-safe. With `use_test_pattern`, missing inputs are replaced by a generated image.
LoadedUserKernel load_user_kernel(Context& context, UserKernelRequest request,
                                  std::vector<std::shared_ptr<FrameSource>> inputs,
                                  const std::vector<PixelFormat>& input_formats, bool use_test_pattern);

}  // namespace clview::detail
