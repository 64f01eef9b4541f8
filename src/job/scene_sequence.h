// Renders the frames of an animation or a turntable.
#pragma once

#include <memory>

#include "core/file.h"
#include "job/sequence_job.h"
#include "job/shard.h"

namespace clview::detail {

// For a still image: moves a ready engine to the frame in render.frames, if any, and applies the view of the output's
// checkpoint if that has format 1. `is_orbit` is true if apply_orbit() has set the camera. Throws UsageError if
// render.frames has more than one frame.
void seek_to_still_frame(Engine& engine, const fs::path& output, bool is_orbit, const LogCallback& log);

// The shard's frames of a ready engine's scene, for a video, a stream or numbered images. Throws UsageError if the
// scene has neither an animation nor a turntable.
std::unique_ptr<FrameSequence> make_scene_sequence(Engine& engine, const fs::path& output, Shard shard, bool is_orbit,
                                                   const LogCallback& log);

}  // namespace clview::detail
