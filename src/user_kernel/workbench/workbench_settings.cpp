#include "user_kernel/workbench/workbench_settings.h"

#include "core/text.h"

namespace clview::detail {

std::vector<Param> describe_params(WorkbenchSettings& settings) {
    using enum ParamFlags;
    const auto with_redisplay = [](ParamInfo info) {
        info.on_change = Change::redisplay;
        return info;
    };
    return {
        make_param(settings.pan,
                   with_redisplay({.key = "view.pan",
                                   .flags = input_specific,
                                   .help = "Offset of the view's centre from the image's, in image heights."})),
        make_param(settings.zoom, with_redisplay({.key = "view.zoom",
                                                  .range = Range{0.05, 1e15},
                                                  .logarithmic = true,
                                                  .flags = input_specific,
                                                  .help = "Magnification."})),
        make_param(settings.buffer, with_redisplay({.key = "debug.buffer", .help = "The buffer to display."})),
        make_param(
            settings.gain,
            with_redisplay({.key = "debug.gain", .range = Range{-1e6, 1e6}, .help = "Scales the displayed values."})),
        make_param(settings.highlights_non_finite,
                   with_redisplay({.key = "debug.nan", .help = "Show NaN as magenta and infinity as cyan."})),
        make_param(settings.pixel, {.key = "debug.pixel",
                                    .help = "The pixel whose value and watches are shown. Ctrl+click picks one too."}),
        make_param(settings.baseline,
                   {.key = "compare.with",
                    .on_change = Change::nothing,
                    .help = "Another kernel of the file, or a fresh build, to show beside this one."}),
        make_param(settings.difference_gain, with_redisplay({.key = "compare.gain",
                                                             .range = Range{1, 1e6},
                                                             .logarithmic = true,
                                                             .help = "Multiplies the difference."})),
        make_param(settings.timeout_seconds, {.key = "effect.timeout",
                                              .range = Range{0.5, 86400},
                                              .logarithmic = true,
                                              .on_change = Change::nothing,
                                              .flags = input_specific,
                                              .help = "Timeout of one kernel launch, in seconds."}),
        make_param(settings.raw_layout,
                   {.key = "input.raw", .on_change = Change::nothing, .help = "WxH:FORMAT of raw frames."}),
    };
}

std::string get_baseline_name(const Values& values) {
    const auto found = values.find("compare.with");
    return found == values.end() || to_lower_case(found->second) == no_baseline ? "" : found->second;
}

}  // namespace clview::detail
