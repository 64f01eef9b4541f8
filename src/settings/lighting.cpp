#include "settings/lighting.h"

#include "film/film_settings.h"

namespace clview::detail {

std::vector<Param> describe_params(LightingSettings& lighting) {
    using enum ParamFlags;
    constexpr ParamFlags lighting_flags = chosen_on_opening | input_specific;
    constexpr Change deferred = Change::nothing;  // rendering restarts when the scene has been reloaded
    return {
        make_param(lighting.method,
                   {.key = lighting_method_key,
                    .choices = {"probe", "fixed", "view-1"},
                    .on_change = deferred,
                    .flags = lighting_flags | sample_independent,
                    .help = "How the other lighting settings and the exposure are chosen at load time: "
                            "by a light probe (probe), never (fixed), or as in version 1 views (view-1)."}),
        make_param(lighting.environment, {.key = "lighting.environment",
                                          .choices = {"studio", "none"},
                                          .on_change = deferred,
                                          .flags = lighting_flags,
                                          .help = "The environment light if --env is not given. Chosen at load time."}),
        make_param(lighting.studio_strength,
                   {.key = "lighting.studio_strength",
                    .range = Range{0, 1e18},
                    .on_change = deferred,
                    .flags = lighting_flags,
                    .help = "Scales the studio environment to match the model's lights. Chosen at load time."}),
        make_param(lighting.exposure, {.key = "lighting.exposure",
                                       .range = Range{-max_exposure, max_exposure},
                                       .on_change = Change::redisplay,
                                       .flags = lighting_flags | sample_independent,
                                       .help = "The default of film.exposure. Chosen at load time."}),
        make_param(lighting.light_scale, {.key = "lighting.light_scale",
                                          .range = Range{0, 1e18},
                                          .on_change = deferred,
                                          .flags = lighting_flags,
                                          .help = "Multiplies the model's point, spot and directional lights."}),
        make_param(lighting.unlit_scale,
                   {.key = "lighting.unlit_scale",
                    .range = Range{0, 1e18},
                    .on_change = deferred,
                    .flags = lighting_flags,
                    .help = "Multiplies unlit colours, to cancel the automatic exposure. Chosen at load time."}),
        make_param(lighting.open_hulls, {.key = "lighting.open_hulls",
                                         .on_change = deferred,
                                         .flags = lighting_flags,
                                         .help = "Makes inward-facing outline hulls visible to camera rays only."}),
        make_param(
            lighting.open_enclosure,
            {.key = "lighting.open_enclosure",
             .on_change = deferred,
             .flags = lighting_flags,
             .help =
                 "Makes an inward-facing sky dome or closed room visible to camera rays only. Chosen at load time."}),
        make_param(
            lighting.fill_intensity,
            {.key = "lighting.fill_intensity",
             .range = Range{0, 1e36},
             .on_change = deferred,
             .flags = lighting_flags,
             .help =
                 "Intensity of the fill light, a white point light for an otherwise unlit view. Chosen at load time."}),
        make_param(lighting.fill_position, {.key = "lighting.fill_position",
                                            .range = Range{-1e18, 1e18},
                                            .on_change = deferred,
                                            .flags = lighting_flags,
                                            .help = "Position of the fill light. Chosen at load time."}),
    };
}

void erase_stored_lighting(Values& values) {
    const auto get_value = [&](const char* key) { return values.contains(key) ? values.at(key) : ""; };
    if (get_value(lighting_method_key) != "fixed") return;
    if (get_value("film.exposure") == get_value("lighting.exposure")) values.erase("film.exposure");
    std::erase_if(values, [](const auto& entry) { return is_lighting_key(entry.first); });
}

}  // namespace clview::detail
