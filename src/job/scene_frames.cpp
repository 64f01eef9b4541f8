#include "job/scene_frames.h"

#include <algorithm>

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include "scene/framing.h"

namespace clview::detail {
namespace {

Camera rotate_about_target(Camera camera, double degrees) {
    const glm::dquat rotation = glm::angleAxis(glm::radians(degrees), glm::dvec3{0, 1, 0});
    camera.eye = camera.target + rotation * (camera.eye - camera.target);
    camera.up = rotation * camera.up;
    return camera;
}

Camera frame_all_azimuths(const Bounds& bounds, const Camera& camera, double aspect) {
    Camera farthest = camera;
    for (int degrees = 0; degrees < 360; degrees += 10) {
        const Camera framed = fit_camera_to_bounds(bounds, rotate_about_target(camera, degrees), aspect);
        if (glm::distance(framed.eye, framed.target) > glm::distance(farthest.eye, farthest.target))
            farthest = rotate_about_target(framed, -degrees);
    }
    return farthest;
}

}  // namespace

SceneFrames::SceneFrames(const Engine& engine)
    : values_{engine.get_values()},
      camera_{engine.get_settings().camera},
      environment_degrees_{engine.get_settings().trace.environment_rotation_degrees},
      start_seconds_{engine.get_settings().pose.seconds},
      turntable_seconds_{engine.get_settings().render.turntable_seconds},
      frame_rate_{engine.get_settings().render.get_scene_frames_per_second()} {
    const Settings& settings = engine.get_settings();
    const SceneInfo scene_info = engine.get_scene_info();
    double seconds = turntable_seconds_;
    has_clip_ = !scene_info.clips.empty();
    if (has_clip_) {
        const Clip& clip = scene_info.clips[select_clip(scene_info.clips, settings.pose)];
        values_[std::string{clip_key}] = clip.name;
        if (seconds == 0) seconds = clip.seconds - start_seconds_;
    }
    // The end time is exclusive, because in a loop that frame would repeat the first.
    const FrameRange range = parse_frame_range(settings.render.frames);
    first_frame_ = range.first;
    last_frame_ = range.last.value_or(
        std::max(static_cast<int>(std::min(std::ceil(seconds * frame_rate_ - 1e-3), 1e9)) - 1, first_frame_));

    const bool has_explicit_camera =
        !scene_info.cameras.empty() || values_.contains("camera.eye") || values_.contains("camera.target");
    if (turntable_seconds_ > 0 && !has_explicit_camera)
        camera_ = frame_all_azimuths(scene_info.framing_bounds, camera_,
                                     1.0 * settings.render.size.x / settings.render.size.y);
    values_.erase("render.frames");
    values_.erase("render.turntable");
}

Values SceneFrames::get_frame_values(int frame) const {
    Values values = values_;
    const double seconds = frame / frame_rate_;
    if (has_clip_) values[std::string{animation_time_key}] = fmt::format("{}", start_seconds_ + seconds);
    if (turntable_seconds_ == 0) return values;
    const double degrees = -360 * seconds / turntable_seconds_;
    Camera camera = rotate_about_target(camera_, degrees);
    for (auto& [key, value] : get_values(describe_params(camera))) values[key] = value;
    values[std::string{environment_rotation_key}] = fmt::format("{}", std::fmod(environment_degrees_ + degrees, 360));
    return values;
}

}  // namespace clview::detail
