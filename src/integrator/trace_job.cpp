#include "integrator/trace_job.h"

#include <algorithm>

namespace clview::detail {

std::vector<Param> describe_params(TraceSettings& settings) {
    using enum ParamFlags;
    return {
        make_param(settings.bounces, {.key = "trace.bounces",
                                      .range = Range{0, MAX_BOUNCES},
                                      .logarithmic = true,
                                      .help = "Maximum path depth, in scattering events; 1 is direct lighting only."}),
        make_param(
            settings.clay,
            {.key = "trace.clay",
             .range = Range{-1, 1},
             .help = "Overrides all materials with a Lambertian BSDF of this albedo; a negative value keeps them."}),
        make_param(settings.adaptive,
                   {.key = "trace.learn",
                    .help = "Path guiding, guided Russian roulette and adaptive sampling. The result stays unbiased."}),
        make_param(settings.seed, {.key = "trace.seed", .help = "The seed of the sampler."}),
        make_param(settings.environment_strength, {.key = "env.strength",
                                                   .range = Range{0, 1000},
                                                   .logarithmic = true,
                                                   .help = "Scales the radiance of the environment light."}),
        make_param(settings.environment_rotation_degrees,
                   {.key = "env.rotation",
                    .range = Range{-360, 360},
                    .help = "Rotates the environment light about the up axis, in degrees."}),
        make_param(settings.backdrop,
                   {.key = "env.backdrop",
                    .choices = {"environment", "color", "transparent"},
                    .help = "The background that camera rays see. It does not affect the lighting."}),
        make_param(settings.backdrop_color,
                   {.key = "env.backdrop_color",
                    .range = Range{0, 1e6},
                    .color = true,
                    .help = "The backdrop `color`, as linear RGB. Exposure and tone mapping do not apply to it."}),
        make_param(
            settings.backdrop_traced,
            {.key = "env.backdrop_traced",
             .flags = input_specific,
             .help = "Treats the backdrop as radiance that only camera rays see: it is exposed and tone-mapped, and "
                     "does not show through glass."}),
    };
}

TraceFrame make_trace_frame(const TraceJob& job) {
    const Size image = job.image_size.get_area() > 0 ? job.image_size : job.size;
    const auto emits_light = [](const auto& brightness) { return std::ranges::max(brightness) > 0; };
    const float strength = emits_light(job.environment.brightness) ? job.settings.environment_strength : 0;
    const TraceSettings& settings = job.settings;
    const glm::vec3 backdrop = settings.composites_backdrop()         ? glm::vec3{0}
                               : settings.backdrop == Backdrop::color ? settings.backdrop_color
                                                                      : glm::vec3{-1};
    // The alpha pass does not run a user surface function, so it cannot know where that function creates glass.
    const bool through_glass = settings.composites_backdrop() && !settings.backdrop_traced && !settings.user_values;
    return {
        .camera = make_camera_view(job.camera, image, job.scene.origin),
        .environment = {{job.environment.size.width, job.environment.size.height},
                        {job.environment.grid_size.width, job.environment.grid_size.height},
                        strength,
                        glm::fract(job.settings.environment_rotation_degrees / 360),
                        {backdrop.r, backdrop.g, backdrop.b},
                        through_glass ? 1U : 0U},
        .has_extras = job.scene.extras.empty() ? 0U : 1U,
        .has_lights = strength > 0 || emits_light(job.scene.brightness) ? 1U : 0U,
        .image_size = {image.width, image.height},
        .crop_origin = {job.crop_origin.x, job.crop_origin.y},
        .crop_size = {job.size.width, job.size.height},
        .seed = static_cast<u32>(job.settings.seed) * 0x85ebca6bU ^ static_cast<u32>(job.settings.seed) >> 7U,
        .bounces = static_cast<u32>(job.settings.bounces),
        .diffuse_bounces = static_cast<u32>(job.diffuse_bounces),
        .clay = job.settings.clay,
        .run_stride = 1,
    };
}

}  // namespace clview::detail
