#include "user_kernel/run/support_programs.h"

#include "film/film.h"
#include "user_kernel/run/pixel_converter.h"

namespace clview::detail {

ProgramRequest make_workbench_program_request() {
    return {.name = "workbench", .source = load_embedded_source("workbench/workbench.cl")};
}

void build_supporting_programs(Context& context, const UserKernel& user_kernel,
                               const std::vector<PixelFormat>& input_formats) {
    context.get_program(make_zero_program_request());
    if (user_kernel.is_progressive()) {
        context.get_program(make_workbench_program_request());
        context.get_program(make_film_program_request(context.get_device()));
    }
    for (size_t i = 0; i < user_kernel.resources.size(); ++i) {
        const KernelResource& resource = user_kernel.resources[i];
        if (!resource.format) continue;
        if (resource.input_index && *resource.input_index < input_formats.size() &&
            input_formats[*resource.input_index] != *resource.format)
            context.get_program(
                make_conversion_program_request(input_formats[*resource.input_index], *resource.format));
        if (i == user_kernel.output_index && *resource.format != linear_rgba)
            context.get_program(make_conversion_program_request(*resource.format, linear_rgba));
    }
}

}  // namespace clview::detail
