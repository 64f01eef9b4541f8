#include "user_kernel/workbench/loaded_kernel.h"

#include <algorithm>

#include "core/text.h"
#include "user_kernel/run/support_programs.h"
#include "user_kernel/workbench/workbench_settings.h"

namespace clview::detail {

LoadedUserKernel load_user_kernel(Context& context, UserKernelRequest request,
                                  std::vector<std::shared_ptr<FrameSource>> inputs,
                                  const std::vector<PixelFormat>& input_formats, bool use_test_pattern) {
    request.input_count = inputs.size();
    LoadedUserKernel loaded{.user_kernel = build_user_kernel(context, request),
                            .baseline_name = get_baseline_name(request.values),
                            .inputs = std::move(inputs)};
    loaded.inputs.resize(std::min(loaded.inputs.size(), loaded.user_kernel->get_input_count()));
    if (!loaded.baseline_name.empty()) {
        if (to_lower_case(loaded.baseline_name) == fresh_baseline)
            request.bypass_cache = true;
        else
            request.values["effect.entry"] = loaded.baseline_name;
        loaded.baseline = build_user_kernel(context, request);
        build_supporting_programs(context, *loaded.baseline, input_formats);
    }
    std::vector<PixelFormat> formats = input_formats;
    while (use_test_pattern && loaded.inputs.size() < loaded.user_kernel->get_input_count()) {
        loaded.inputs.push_back(std::make_shared<FrameSource>(FrameSource::make_test_pattern()));
        formats.push_back(display_rgba);
    }
    build_supporting_programs(context, *loaded.user_kernel, formats);
    return loaded;
}

}  // namespace clview::detail
