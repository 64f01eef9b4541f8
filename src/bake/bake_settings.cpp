#include "bake/bake_settings.h"

namespace clview::detail {

std::vector<Param> describe_params(BakeSettings& settings) {
    constexpr Change on_change = Change::nothing;
    return {
        make_param(settings.mode, {.key = "bake.mode",
                                   .choices = {"off", "ao", "irradiance", "lightmap", "full"},
                                   .on_change = on_change,
                                   .help = "The quantity that `clview bake` writes into the model's UV layout."}),
        make_param(
            settings.uv_set,
            {.key = "bake.uv", .range = Range{0, 1}, .on_change = on_change, .help = "The UV set to bake into."}),
        make_param(settings.objects,
                   {.key = "bake.objects",
                    .on_change = on_change,
                    .help = "The objects to bake, one name per line. By default all that have the UV set."}),
        make_param(settings.distance, {.key = "bake.distance",
                                       .range = Range{0, 1e18},
                                       .on_change = on_change,
                                       .help = "Maximum ray distance for ambient occlusion. 0 is unlimited."}),
        make_param(settings.overlap,
                   {.key = "bake.overlap",
                    .on_change = on_change,
                    .help = "Allows overlapping UVs, such as mirrored ones. The first surface gets the texel."}),
        make_param(settings.padding, {.key = "bake.padding",
                                      .range = Range{0, 16384},
                                      .on_change = on_change,
                                      .flags = ParamFlags::sample_independent,
                                      .help = "Dilation of the UV islands, in texels."}),
    };
}

}  // namespace clview::detail
