// Settings that select a model's scene, variant, camera and animation time.
#pragma once

#include "io/model/model.h"
#include "params/values.h"

namespace clview::detail {

// As a name or index, selects the file's default.
inline const std::string default_choice = "default";

inline constexpr std::string_view clip_key = "animation.clip";
inline constexpr std::string_view animation_time_key = "animation.time";

// Changing any of these reloads the model.
struct ModelSettings {
    std::string scene = default_choice;
    std::string variant = default_choice;
    double sequence_fps = 30;
    bool format_up_axis = true;
    float smooth_angle_degrees = LoadOptions{}.smooth_angle_degrees;

    bool operator==(const ModelSettings&) const = default;
};

struct PoseSettings {
    std::string clip = default_choice;  // the rest pose at time 0, and otherwise the first clip
    double seconds = 0;
    std::string camera = default_choice;

    bool operator==(const PoseSettings&) const = default;
};

std::vector<Param> describe_params(ModelSettings& model, PoseSettings& pose);

LoadOptions make_load_options(const ModelSettings& settings);

// These throw UsageError for a name that is not in the model.
size_t select_clip(const std::vector<Clip>& clips, const PoseSettings& pose);
Scene make_posed_scene(const Model& model, const PoseSettings& pose);
std::optional<Camera> select_camera(const Scene& scene, const PoseSettings& pose);

// Sets the choices of these settings to the model's names, and removes the settings for which the model has no
// alternatives.
void set_model_choices(std::vector<OwnedParam>& params, const Model& model);

}  // namespace clview::detail
