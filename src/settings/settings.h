#pragma once

#include <glm/vec2.hpp>

#include "bake/bake_settings.h"
#include "film/film_settings.h"
#include "integrator/trace_job.h"
#include "io/image/image_file.h"
#include "scene/procedural_environment.h"
#include "settings/edits.h"
#include "settings/interop.h"
#include "settings/lighting.h"
#include "settings/model_settings.h"
#include "settings/view.h"
#include "shared/aov.h"

namespace clview::detail {

inline constexpr int max_image_dimension = 16384;
inline constexpr int max_samples = 1 << 24;
inline constexpr int default_render_samples = 128;
inline constexpr int default_window_samples = 4096;

// Keys of the settings that keyboard shortcuts and mouse gestures change.
inline constexpr std::string_view view_key = "trace.view";
inline constexpr std::string_view environment_rotation_key = "env.rotation";
inline constexpr std::string_view sun_elevation_key = "env.sun_elevation";

// Each AOV has the value of its AovView.
enum class TraceView {
    shaded,
    albedo = AOV_ALBEDO,
    normal = AOV_NORMAL,
    depth = AOV_DEPTH,
    uv = AOV_UV,
    wireframe = AOV_WIREFRAME,
    cost = AOV_COST,
    samples,
};

// Applied to the model before it is packed for the device.
struct SceneSettings {
    UpAxis up = UpAxis::automatic;
    bool cull_back_faces = true;
    int texture_mebibytes = 0;

    bool operator==(const SceneSettings&) const = default;
};

struct RenderSettings {
    glm::ivec2 size{1920, 1080};
    int samples = 0;
    float seconds = 0;
    float noise = 0;
    float checkpoint_seconds = 60;
    int tile = 0;
    ExrPrecision exr_precision = ExrPrecision::single;
    bool passes = false;
    std::string frames;
    float frames_per_second = 0;
    double turntable_seconds = 0;

    [[nodiscard]] double get_scene_frames_per_second() const { return frames_per_second > 0 ? frames_per_second : 30; }
    [[nodiscard]] Size get_image_size() const { return {size.x, size.y}; }
};

struct FrameRange {
    int first = 0;
    std::optional<int> last;  // if empty, the range extends to the end of the input
};

// Parses "FIRST:LAST", "FIRST:", a single number or an empty string. Throws UsageError.
FrameRange parse_frame_range(const std::string& text);

// These affect no final image, so saved views omit them.
struct WindowSettings {
    Interop interop = Interop::automatic;
    bool adaptive = true;
    float frame_budget = 0;  // milliseconds
    float spin = 0;          // degrees per second
    bool play = false;
};

// All settings except user kernel parameters and edits.
struct Settings {
    int kernel = 0;  // index into get_kernel_names()
    Camera camera;
    SceneSettings scene;
    ModelSettings model;
    PoseSettings pose;
    LightingSettings lighting;
    SunPosition sun;
    TraceSettings trace;
    TraceView view = TraceView::shaded;
    bool shadow_catcher = false;
    bool denoise = true;
    bool reference = false;
    FilmSettings film;
    RenderSettings render;
    BakeSettings bake;
    WindowSettings window;
};

std::vector<Param> describe_params(Camera& camera);
std::vector<Param> describe_params(Settings& settings);

// Applies `values` to `defaults`, ignoring unknown keys. Some settings override others: trace.reference disables the
// shadow catcher, for example. Throws UsageError for an invalid value.
Settings resolve_settings(Settings defaults, const Values& values);

// Throws UsageError if the view direction or the up vector is zero.
void check_camera(const Camera& camera);

}  // namespace clview::detail
