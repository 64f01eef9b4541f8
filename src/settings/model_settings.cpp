#include "settings/model_settings.h"

#include <algorithm>

namespace clview::detail {
namespace {

std::string get_name_unless_default(const std::string& choice) { return choice == default_choice ? "" : choice; }

void set_param_choices(std::vector<OwnedParam>& params, std::string_view key, std::vector<std::string> names) {
    const auto setting = std::ranges::find_if(params, [&](const OwnedParam& other) { return other.info.key == key; });
    if (setting == params.end()) return;
    if (names.empty()) {
        params.erase(setting);
        return;
    }
    names.insert(names.begin(), default_choice);
    setting->info.choices = std::move(names);
    setting->value = std::vector<int>{0};
}

}  // namespace

std::vector<Param> describe_params(ModelSettings& model, PoseSettings& pose) {
    using enum ParamFlags;
    constexpr Change deferred = Change::nothing;  // rendering restarts when the scene has been reloaded
    return {
        make_param(model.scene, {.key = "scene.name",
                                 .on_change = deferred,
                                 .flags = input_specific,
                                 .help = "The glTF scene to load, by name or index."}),
        make_param(model.variant, {.key = "scene.variant",
                                   .on_change = deferred,
                                   .flags = input_specific,
                                   .help = "The glTF material variant, by name or index."}),
        make_param(model.smooth_angle_degrees,
                   {.key = "scene.smooth_angle",
                    .range = Range{0, 180},
                    .on_change = deferred,
                    .flags = input_specific,
                    .help = "Crease angle in degrees: STL edges below it are smooth-shaded. 0 is flat shading."}),
        make_param(pose.camera, {.key = "scene.camera",
                                 .on_change = deferred,
                                 .flags = input_specific,
                                 .help = "The file's camera to start from and follow, by name or index."}),
        make_param(pose.clip,
                   {.key = std::string{clip_key},
                    .on_change = deferred,
                    .flags = input_specific,
                    .help = "The animation clip, by name or index. By default the first, or the rest pose at time 0."}),
        make_param(pose.seconds, {.key = std::string{animation_time_key},
                                  .range = Range{0, 1e7},
                                  .on_change = deferred,
                                  .flags = input_specific,
                                  .help = "Animation time, in seconds."}),
    };
}

LoadOptions make_load_options(const ModelSettings& settings) {
    return {.scene = get_name_unless_default(settings.scene),
            .variant = get_name_unless_default(settings.variant),
            .sequence_fps = settings.sequence_fps,
            .format_up_axis = settings.format_up_axis,
            .smooth_angle_degrees = settings.smooth_angle_degrees};
}

size_t select_clip(const std::vector<Clip>& clips, const PoseSettings& pose) {
    return resolve_choice(get_names(clips), get_name_unless_default(pose.clip), "animation").value_or(0);
}

Scene make_posed_scene(const Model& model, const PoseSettings& pose) {
    const size_t clip = select_clip(model.clips, pose);
    const bool is_rest_pose = !model.pose || (pose.clip == default_choice && pose.seconds == 0);
    return is_rest_pose ? model.scene : model.pose(clip, pose.seconds);
}

std::optional<Camera> select_camera(const Scene& scene, const PoseSettings& pose) {
    const size_t index =
        resolve_choice(get_names(scene.cameras), get_name_unless_default(pose.camera), "camera").value_or(0);
    return scene.cameras.empty() ? std::nullopt : std::optional{scene.cameras[index].camera};
}

void set_model_choices(std::vector<OwnedParam>& params, const Model& model) {
    set_param_choices(params, "scene.name", model.scenes.size() > 1 ? model.scenes : std::vector<std::string>{});
    set_param_choices(params, "scene.variant", model.variants);
    set_param_choices(params, "scene.camera",
                      {});  // the panel has its own camera list, which also resets a moved camera
    set_param_choices(params, clip_key, get_names(model.clips));
    if (model.clips.empty()) set_param_choices(params, animation_time_key, {});
}

}  // namespace clview::detail
