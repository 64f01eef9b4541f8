#include "user_kernel/parse/binding.h"

#include <algorithm>

#include <fmt/core.h>

#include "user_kernel/parse/argument_role.h"
#include "user_kernel/parse/param_binder.h"
#include "user_kernel/parse/resource_binding.h"
#include "user_kernel/parse/size_rule.h"

namespace clview::detail {
namespace {

// The names of the types whose layout the bindings need.
std::vector<std::string> list_argument_types(const std::vector<CompiledKernel>& kernels,
                                             const UserKernelRequest& request) {
    std::vector<std::string> names;
    for (const CompiledKernel& kernel : kernels)
        for (const ArgumentInfo& argument : kernel.signature->arguments)
            if (!is_image_argument(argument) && !find_fixed_role(argument, request))
                names.push_back(get_element_type(argument));
    return names;
}

void apply_pass_annotations(const Annotations& annotations, KernelPass& pass, UserKernel& user_kernel) {
    pass.runs_once = annotations.has_tag("once");
    for (const AnnotationTag& tag : annotations.tags) {
        if (tag.name == "size") pass.global_size = parse_size_tag(tag, user_kernel.params);
        if (tag.name == "local") pass.local_size = parse_size_tag(tag, user_kernel.params);
        if (tag.name == "repeat") pass.repeat_count = parse_size_tag(tag, user_kernel.params);
        if (tag.name == "set") user_kernel.defaults.merge(parse_assignments(tag, 0));
        if (tag.name != "scale") continue;
        const std::vector<double> factors = tag.parse_numbers();
        if (factors.empty() || std::ranges::min(factors) <= 0 || std::ranges::max(factors) > 16)
            throw SourceError{tag.offset,
                              fmt::format("@scale takes factors in (0, 16] for the width and height, not '{}'",
                                          tag.join_arguments())};
        user_kernel.input_scale = {factors.front(), factors.back()};
    }
}

void apply_size_options(const UserKernelSettings& settings, KernelPass& pass) {
    if (!settings.global_size.empty()) pass.global_size = parse_size_option(settings.global_size, "--range");
    if (!settings.local_size.empty() && settings.local_size != "auto")
        pass.local_size = parse_size_option(settings.local_size, "--local");
}

}  // namespace

void bind_arguments(Context& context, const UserKernelRequest& request, const PreparedSource& source,
                    UserKernel& user_kernel) {
    const std::vector<CompiledKernel> kernels = select_kernels(source.annotated, user_kernel);
    const MeasuredTypes types =
        measure_types(context, list_argument_types(kernels, request), source.annotated, source.get_compiler_options());
    const std::vector<ResourceUsage> usages =
        bind_resources(request, source.annotated, kernels, types, context.get_device().max_buffer_bytes, user_kernel);
    ParamBinder param_binder{source, types, user_kernel};
    for (size_t i = 0; i < kernels.size(); ++i) param_binder.bind_values(kernels[i], user_kernel.passes[i]);

    // Sizes may name the parameters of any pass, so they are parsed once all are bound.
    std::vector<size_t> dimensions;
    for (size_t i = 0; i < kernels.size(); ++i) {
        apply_pass_annotations(kernels[i].definition.annotations, user_kernel.passes[i], user_kernel);
        const size_t kernel_dimensions = count_used_dimensions(kernels[i].definition.body);
        dimensions.push_back(kernel_dimensions != 0 ? kernel_dimensions : count_used_dimensions(source.annotated.code));
    }
    for (size_t i = 0; i < usages.size(); ++i)
        if (const AnnotationTag* size = usages[i].annotations.find_tag("size"))
            user_kernel.resources[i].size_rule = parse_size_tag(*size, user_kernel.params);
    apply_size_options(user_kernel.settings, user_kernel.passes.back());
    plan_resources(request, usages, dimensions, user_kernel);
    if (!user_kernel.produces_images()) param_binder.bind_array_lengths();
}

}  // namespace clview::detail
