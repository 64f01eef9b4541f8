#pragma once

#include "settings/settings.h"

namespace clview::detail {

// A render ends at the first of these limits that it reaches.
struct StopCriteria {
    int samples = max_samples;  // per pixel, over all shards
    float seconds = 0;          // 0 is no limit
    float noise = 0;            // 0 is no limit

    // Samples are indivisible, so the limit is reached by the sample that ends nearest to it, and never before the
    // first.
    [[nodiscard]] bool is_time_limit_reached(double elapsed_seconds, int sample_count) const;

    // The noise level at which one of `shard_count` shards stops, so that their sum has `noise`.
    [[nodiscard]] double get_shard_noise(int shard_count) const;

    // Whether a render under these limits runs at least as long as one under `other`.
    [[nodiscard]] bool includes(const StopCriteria& other) const;

    bool operator==(const StopCriteria&) const = default;
};

// If render.samples is 0, the sample count is unlimited under a time or noise limit, and default_render_samples
// otherwise.
StopCriteria get_stop_criteria(const RenderSettings& render);

// Throws UsageError for an invalid value.
StopCriteria parse_stop_criteria(const Values& values);

}  // namespace clview::detail
