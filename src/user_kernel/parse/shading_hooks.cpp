#include "user_kernel/parse/shading_hooks.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"
#include "shared/user_values.h"
#include "user_kernel/parse/kernel_param.h"

namespace clview::detail {
namespace {

// The arguments after the first, which is the surface point or the direction.
std::span<const SourceDeclaration> get_parameter_arguments(const FunctionDefinition& hook) {
    if (hook.arguments.empty())
        throw SourceError{hook.offset,
                          "expected `void surface(SurfacePoint* point, ...)` or `float3 sky(float3 direction, ...)`"};
    return std::span{hook.arguments}.subspan(1);
}

NumberType get_argument_type(const SourceDeclaration& argument) {
    const auto type = find_number_type(argument.type);
    if (!type || type->scalar_bytes > 4)
        throw SourceError{argument.begin,
                          fmt::format("parameter '{}' has type '{}'; expected float, int or a vector of them",
                                      argument.name, argument.type)};
    return *type;
}

}  // namespace

std::string generate_sky_kernel(const AnnotatedSource& source) {
    if (source.hooks.empty()) return {};
    std::vector<std::string> declarations;
    for (const FunctionDefinition& hook : source.hooks) {
        for (const SourceDeclaration& argument : get_parameter_arguments(hook)) {
            const std::string declaration =
                fmt::format(", {} {}", get_argument_type(argument).get_name(), argument.name);
            if (!std::ranges::contains(declarations, declaration)) declarations.push_back(declaration);
        }
    }
    std::string call = "0";
    if (const FunctionDefinition* sky = source.find_hook("sky")) {
        call = "sky(clview_direction";
        for (const SourceDeclaration& argument : get_parameter_arguments(*sky)) call += ", " + argument.name;
        call += ")";
    }
    return fmt::format(R"(
kernel void clview_sky(global float4* clview_out{}) {{
    const float2 clview_angles = (float2)(2 * M_PI_F, M_PI_F) * ((float2)(get_global_id(0), get_global_id(1)) + 0.5f) / (float2)({}, {});
    const float3 clview_direction = (float3)(-cos(clview_angles.x), 0, -sin(clview_angles.x)) * sin(clview_angles.y) + (float3)(0, cos(clview_angles.y), 0);
    clview_out[get_global_id(1) * {} + get_global_id(0)] = (float4)((float3)({}), 1);
}}
)",
                       join_text(declarations, ""), sky_map_size.width, sky_map_size.height, sky_map_size.width, call);
}

std::string generate_surface_wrapper(const AnnotatedSource& source, std::vector<std::string>& keys) {
    const FunctionDefinition* surface = source.find_hook("surface");
    if (surface == nullptr) return {};
    std::string arguments;
    int value_count = 0;
    for (const SourceDeclaration& argument : get_parameter_arguments(*surface)) {
        const NumberType type = get_argument_type(argument);
        std::vector<std::string> lanes;
        lanes.reserve(type.lane_count);
        for (int lane = 0; lane < type.lane_count; ++lane)
            lanes.push_back(fmt::format("clview_values[{}]", value_count++));
        if (value_count > MAX_USER_VALUES)
            throw SourceError{argument.begin, fmt::format("the parameters of surface exceed the limit of {} components",
                                                          MAX_USER_VALUES)};
        arguments += fmt::format(", ({})({})", type.get_name(), join_text(lanes, ", "));
        keys.push_back(argument.name);
    }
    return fmt::format(
        "void clview_surface(SurfacePoint* clview_point, global const float* clview_values) {{ "
        "surface(clview_point{}); }}\n",
        arguments);
}

std::vector<float> pack_surface_values(const UserKernel& user_kernel, const Values& values) {
    std::vector<float> packed;
    for (const std::string& key : user_kernel.surface_keys) {
        const auto param = std::ranges::find(user_kernel.params, key,
                                             [](const KernelParam& candidate) { return candidate.param.info.key; });
        for (const double number : resolve_param_numbers(param->param, param->type, values))
            packed.push_back(static_cast<float>(number));
    }
    return packed;
}

SourceKind classify_source(const SourceFile& source) {
    const AnnotatedSource annotated = parse_annotations(expand_source({.source = source}).text);
    if (annotated.kernels.empty()) return annotated.hooks.empty() ? SourceKind::unknown : SourceKind::shading;
    return find_identifier(annotated.code, "OPEN_MODEL").empty() ? SourceKind::plain : SourceKind::traces_model;
}

}  // namespace clview::detail
