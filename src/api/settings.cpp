#include <clview/settings.h>

#include <fmt/core.h>

#include "api/conversions.h"
#include "settings/settings.h"

namespace clview {

Settings& Settings::set(const std::string& key, const std::string& value) {
    detail::resolve_settings({}, {{key, value}});
    overrides_[key] = value;
    return *this;
}

Settings& Settings::reset(const std::string& key) {
    overrides_.erase(key);
    return *this;
}

Settings& Settings::set_camera(const Camera& camera) {
    detail::Camera internal = detail::to_internal(camera);
    const std::vector<detail::Param> params = detail::describe_params(internal);
    const detail::Values values = detail::get_values(params);
    detail::apply_values(params, values);  // checks the ranges
    detail::check_camera(internal);
    for (const auto& [key, value] : values) overrides_[key] = value;
    return *this;
}

Settings& Settings::set_size(int width, int height) { return set("render.size", fmt::format("{},{}", width, height)); }
Settings& Settings::set_samples(int count) { return set("render.samples", fmt::format("{}", count)); }
Settings& Settings::set_time_limit(double seconds) { return set("render.seconds", fmt::format("{}", seconds)); }
Settings& Settings::set_seed(int seed) { return set("trace.seed", fmt::format("{}", seed)); }
Settings& Settings::set_max_bounces(int count) { return set("trace.bounces", fmt::format("{}", count)); }
Settings& Settings::set_denoise(bool enabled) { return set("trace.denoise", fmt::format("{}", enabled)); }
Settings& Settings::set_reference(bool enabled) { return set("trace.reference", fmt::format("{}", enabled)); }
Settings& Settings::set_exposure(double stops) { return set("film.exposure", fmt::format("{}", stops)); }
Settings& Settings::set_aovs(bool enabled) { return set("render.passes", fmt::format("{}", enabled)); }

}  // namespace clview
