#include "ui/view_defaults.h"

namespace clview::detail {

void ViewDefaults::set_defaults(std::vector<OwnedParam> params, double pivot_offset) {
    defaults_.clear();
    for (OwnedParam& setting : params) defaults_[setting.info.key] = format_value(setting.get_param());
    apply_values(describe_params(default_camera_), defaults_);
    default_pivot_offset_ = pivot_offset;
}

Settings ViewDefaults::make_settings(const Values& values) const {
    Settings resolved;
    const std::vector<Param> params = describe_params(resolved);
    apply_values(params, defaults_);
    apply_values(params, values);
    return resolved;
}

void ViewDefaults::store_camera(Values& values, Camera camera, double pivot_offset) {
    // Eye and target are set as a pair, since their defaults depend on the window size.
    const bool is_moved = camera.eye != default_camera_.eye || camera.target != default_camera_.target;
    for (const auto& [key, value] : get_values(describe_params(camera))) {
        const auto default_entry = defaults_.find(key);
        const bool is_pinned = is_moved && (key == "camera.eye" || key == "camera.target");
        if (!is_pinned && default_entry != defaults_.end() && default_entry->second == value)
            values.erase(key);
        else
            values[key] = value;
    }
    pivot_ = {camera.target, pivot_offset};
}

double ViewDefaults::get_pivot_offset(const Values& values) const {
    const glm::dvec3 target = make_settings(values).camera.target;
    if (pivot_ && pivot_->target == target) return pivot_->offset;
    return target == default_camera_.target ? default_pivot_offset_ : 0;
}

}  // namespace clview::detail
