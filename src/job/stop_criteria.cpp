#include "job/stop_criteria.h"

#include <cmath>

namespace clview::detail {

bool StopCriteria::is_time_limit_reached(double elapsed_seconds, int sample_count) const {
    return seconds > 0 && sample_count > 0 && elapsed_seconds * (1 + 0.5 / sample_count) >= seconds;
}

double StopCriteria::get_shard_noise(int shard_count) const { return noise * std::sqrt(shard_count); }

bool StopCriteria::includes(const StopCriteria& other) const {
    return samples >= other.samples && (seconds == 0 || (other.seconds > 0 && seconds >= other.seconds)) &&
           noise <= other.noise;
}

StopCriteria get_stop_criteria(const RenderSettings& render) {
    const int default_samples = render.seconds > 0 || render.noise > 0 ? max_samples : default_render_samples;
    return {render.samples > 0 ? render.samples : default_samples, render.seconds, render.noise};
}

StopCriteria parse_stop_criteria(const Values& values) {
    return get_stop_criteria(resolve_settings({}, values).render);
}

}  // namespace clview::detail
