// What a checkpoint stores about a finished frame of a sequence. docs/cluster.md describes the format.
#pragma once

#include "job/fingerprint.h"

namespace clview::detail {

struct FrameRecord {
    // Its values include the settings that apply after sampling. Format 1 has no values, and its scene_hash covers both
    // the scene and the settings.
    Fingerprint fingerprint;
    std::string image_hash;  // of the frame's file
};

void write_frame_record(const fs::path& path, const FrameRecord& record);

// Empty if the file is missing, corrupt or of an unknown format.
std::optional<FrameRecord> read_frame_record(const fs::path& path);

enum class FrameMatch {
    other_job,
    superseded,  // the current job renders it with at least as many samples, or with another denoiser setting
    same_job,
};

// Both fingerprints must include the settings that apply after sampling.
FrameMatch match_frame(const Fingerprint& stored, const Fingerprint& current);

}  // namespace clview::detail
