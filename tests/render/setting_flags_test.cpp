// Stored films, frame records and views depend on these sets of keys.
#include "settings/setting_flags.h"

#include <gmock/gmock.h>

#include "settings/settings.h"
#include "user_kernel/parse/user_kernel.h"
#include "user_kernel/workbench/workbench_settings.h"

namespace clview::detail {
namespace {

using testing::UnorderedElementsAre;

// All declared keys, and one example of each kind of key that depends on the inputs.
std::vector<std::string> list_keys() {
    Settings settings;
    UserKernelSettings user_kernel;
    WorkbenchSettings workbench;
    std::vector<std::string> keys{"object.Chair.scale", "material.2.color", "buffer.input", "kernel_parameter"};
    for (const auto& params : {describe_params(settings), describe_params(user_kernel), describe_params(workbench)})
        for (const Param& param : params) keys.push_back(param.info.key);
    return keys;
}

std::vector<std::string> list_keys_with(ParamFlags flag) {
    std::vector<std::string> keys = list_keys();
    std::erase_if(keys, [flag](const std::string& key) { return !has_setting_flag(key, flag); });
    return keys;
}

// Expects `flag` on exactly the keys that `patterns` match. A pattern that ends in a dot is a prefix.
void expect_flag_on(ParamFlags flag, const std::vector<std::string>& patterns) {
    for (const std::string& key : list_keys()) {
        bool expected = false;
        for (const std::string& pattern : patterns)
            expected = expected || (pattern.ends_with('.') ? key.starts_with(pattern) : key == pattern);
        EXPECT_EQ(has_setting_flag(key, flag), expected) << key;
    }
}

TEST(SettingFlags, FingerprintsOmitOnlyPostProcessingAndJobControl) {
    expect_flag_on(
        ParamFlags::sample_independent,
        {"window.",           "trace.denoise",   "trace.reference",      "scene.floor",    "scene.texture_memory",
         "bake.padding",      "lighting.method", "lighting.exposure",    "film.exposure",  "film.tone_map",
         "film.gamma",        "film.opaque",     "render.samples",       "render.seconds", "render.noise",
         "render.checkpoint", "render.tile",     "render.exr_precision", "render.passes",  "render.turntable",
         "render.frames",     "render.fps"});
}

TEST(SettingFlags, JobControlCoversStopCriteriaAndScheduling) {
    EXPECT_THAT(
        list_keys_with(ParamFlags::job_control),
        UnorderedElementsAre("render.samples", "render.seconds", "render.noise", "trace.denoise", "render.frames",
                             "render.turntable", "render.checkpoint", "render.fps", "render.tile"));
}

TEST(SettingFlags, CameraFilmAndWindowKeepTheLighting) {
    expect_flag_on(ParamFlags::lighting_independent, {"camera.", "film.", "window."});
}

TEST(SettingFlags, SavedViewsStoreCameraAndLightingButNotTheWindow) {
    expect_flag_on(ParamFlags::window_only, {"window."});
    expect_flag_on(ParamFlags::always_saved, {"camera.eye", "camera.target", "camera.up", "camera.fov"});
    expect_flag_on(ParamFlags::chosen_on_opening, {"lighting.", "film.exposure"});
}

TEST(SettingFlags, OpeningOtherInputsResetsInputSpecificSettings) {
    expect_flag_on(ParamFlags::input_specific,
                   {"camera.", "scene.", "animation.", "view.", "effect.", "buffer.", "object.", "material.",
                    "lighting.", "kernel", "film.exposure", "env.backdrop_traced"});
}

TEST(SettingFlags, BuildOptionsLaunchSizesAndBuffersRequireTrust) {
    EXPECT_THAT(list_keys_with(ParamFlags::requires_trust),
                UnorderedElementsAre("effect.options", "effect.range", "effect.local", "buffer.input"));
}

}  // namespace
}  // namespace clview::detail
