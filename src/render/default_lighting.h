// Chooses a scene's default lighting and exposure with a light probe, and applies LightingSettings to a scene.
#pragma once

#include "device_scene/packed_scene.h"
#include "device_scene/shells.h"
#include "settings/lighting.h"

namespace clview::detail {

// Returns the `source` argument for load_environment.
std::string get_environment_source(DefaultEnvironment environment);

// Whether apply_lighting would change the scene.
bool changes_scene(const LightingSettings& lighting, const Shells& shells);

// Scales the punctual lights and unlit colours, adds the fill light, and makes the opened shells visible to camera rays
// only.
void apply_lighting(Scene& scene, const LightingSettings& lighting, const Shells& shells);

struct LightingRequest {
    Camera camera;
    double aspect = 1;
    std::string environment;  // the value of --env, or empty
    bool turntable = false;   // the camera will also see the opposite side
};

// `packed` was made from `scene` with no lighting applied. The result is continuous in the intensity of the scene's
// lights, and the choice of the studio environment is independent of it.
LightingSettings choose_lighting(const Scene& scene, const PackedScene& packed, const Shells& shells,
                                 const LightingRequest& request);

// The factor that cancels `exposure` for the scene's unlit materials; 1 if it has none.
float choose_unlit_scale(const Scene& scene, float exposure);

// The environment that `scene` gets with default settings.
DefaultEnvironment choose_default_environment(const Scene& scene);

}  // namespace clview::detail
