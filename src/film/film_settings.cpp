#include "film/film_settings.h"

namespace clview::detail {

std::vector<Param> describe_params(FilmSettings& film) {
    using enum ParamFlags;
    constexpr ParamFlags display_flags = sample_independent | lighting_independent;
    return {
        make_param(film.filter, {.key = "film.filter",
                                 .choices = {"box", "preview", "gaussian"},
                                 .flags = lighting_independent,
                                 .help = "The pixel reconstruction filter."}),
        make_param(film.filter_radius, {.key = "film.filter_radius",
                                        .range = Range{0.5, 4},
                                        .flags = lighting_independent,
                                        .help = "Radius of the Gaussian filter, in pixels."}),
        make_param(film.exposure, {.key = "film.exposure",
                                   .range = Range{-max_exposure, max_exposure},
                                   .on_change = Change::redisplay,
                                   .flags = display_flags | chosen_on_opening | input_specific,
                                   .help = "Exposure, in stops. For a model, the default is chosen at load time."}),
        make_param(film.tone_map, {.key = "film.tone_map",
                                   .choices = {"none", "neutral", "filmic"},
                                   .on_change = Change::redisplay,
                                   .flags = display_flags,
                                   .help = "The tone mapping operator."}),
        make_param(film.gamma, {.key = "film.gamma",
                                .range = Range{0, 3},
                                .on_change = Change::redisplay,
                                .flags = display_flags,
                                .help = "Exponent of the display curve; 0 is the sRGB curve."}),
        make_param(film.opaque, {.key = "film.opaque",
                                 .on_change = Change::redisplay,
                                 .flags = display_flags,
                                 .help = "Ignores alpha in the window and in 8-bit files."}),
    };
}

}  // namespace clview::detail
