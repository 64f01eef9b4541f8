// Renders a view to its output files: a still, a film file or a sequence, of a scene or a user kernel.
#pragma once

#include <optional>

#include <glm/vec2.hpp>

#include "job/shard_request.h"
#include "job/user_kernel_sequence.h"
#include "job/view_loading.h"

namespace clview::detail {

struct FileRenderRequest {
    ViewOptions view{.may_write_frames = true};
    UserKernelOutputs outputs;
    ShardRequest shard;
    std::optional<glm::dvec2> orbit;  // azimuth and elevation in degrees, to frame the model from
};

// Throws UsageError if `request` has no output, or has settings that exclude each other.
void check_file_render_request(const FileRenderRequest& request);

// Validates `request` and returns its view. Starts no thread, so the caller may still fork.
View prepare_file_render(const FileRenderRequest& request, const LogCallback& log);

// Renders with an engine that has opened the view from prepare_file_render(). Returns false if it was stopped.
bool render_to_files(Engine& engine, const FileRenderRequest& request, const JobCallbacks& callbacks);

}  // namespace clview::detail
