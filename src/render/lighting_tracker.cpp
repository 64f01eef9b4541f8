#include "render/lighting_tracker.h"

#include <utility>

#include "settings/setting_flags.h"

namespace clview::detail {

void LightingTracker::apply_settings(const Values& values, const LoadedScene& loaded_scene) {
    Values lighting = values;
    std::erase_if(lighting,
                  [](const auto& value) { return has_setting_flag(value.first, ParamFlags::lighting_independent); });
    unchanged_ = unchanged_ && lighting == values_ && scene_.lock() == loaded_scene.host->edited &&
                 environment_.lock() == loaded_scene.environment;
    values_ = std::move(lighting);
    scene_ = loaded_scene.host->edited;
    environment_ = loaded_scene.environment;
}

bool LightingTracker::begin_frame() { return std::exchange(unchanged_, true); }

}  // namespace clview::detail
