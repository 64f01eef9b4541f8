// Resumes checkpoints of film format 1, which were rendered with other defaults and whose scene hash cannot be
// recomputed.
#pragma once

#include "job/checkpoint.h"

namespace clview::detail {

// Which finished frames of format 1 belong to the job, according to the checkpoint's stored settings.
struct Format1Frames {
    int end_frame = 0;  // frames from this one on were not part of the matching run
    FrameMatch match = FrameMatch::other_job;
};

struct MigrationOptions {
    fs::path frame_pattern;          // the output, if it is a sequence
    std::optional<int> still_frame;  // for one image of an animation or a turntable
    bool is_orbit = false;           // camera.eye and camera.target are from --orbit, not from the user
};

// If the checkpoint has format 1 files that match the job, applies the defaults and the framing that they were rendered
// with to `engine`, which must be ready. Values that the engine already has take precedence. Logs the result.
Format1Frames apply_format_1_view(Engine& engine, Checkpoint& checkpoint, const MigrationOptions& options,
                                  const LogCallback& log);

// The warning that `path`, a film file or checkpoint of format 1, is matched on its settings only.
std::string format_unverified_model_warning(const fs::path& path);

// Matches a format 1 record whose `image` has the recorded hash. `engine` must be at `frame`.
FrameMatch match_format_1_frame(const Engine& engine, Fingerprint current, const Format1Frames& frames, int frame,
                                const fs::path& image);

}  // namespace clview::detail
