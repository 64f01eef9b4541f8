#include "cli/kernel_info.h"

#include "compute/device_selection.h"
#include "core/json.h"
#include "render/user_kernel_loader.h"

namespace clview::detail {
namespace {

Json describe_kernel_param(const KernelParam& kernel_param) {
    const ParamInfo& info = kernel_param.param.info;
    OwnedParam owned_param = kernel_param.param;
    Json properties{{"name", info.key}, {"type", kernel_param.type.get_name()}};
    const auto numbers = parse_json("[" + (info.choices.empty() ? format_value(owned_param.get_param()) : "") + "]");
    if (!info.choices.empty())
        properties.update({{"default", format_value(owned_param.get_param())}, {"choices", info.choices}});
    else
        properties["default"] = numbers.size() == 1 ? numbers[0] : numbers;
    if (info.range) properties["range"] = {info.range->low, info.range->high};
    if (info.logarithmic) properties["log"] = true;
    if (info.color) properties["color"] = true;
    if (info.on_change == Change::reload) properties["baked"] = true;
    if (!info.group.empty()) properties["group"] = info.group;
    if (!info.help.empty()) properties["help"] = info.help;
    return properties;
}

}  // namespace

Json describe_kernel_file(const fs::path& path) {
    Context context{select_device("auto")};
    UserKernelRequest request = UserKernelSelection{.file = path}.make_request(context.get_device());
    request.describe_only = true;
    const std::shared_ptr<const UserKernel> user_kernel = build_user_kernel(context, request);
    const auto empty_array = Json::array();
    Json properties{{"params", empty_array},
                    {"passes", empty_array},
                    {"entries", user_kernel->entries},
                    {"buffers", empty_array},
                    {"presets", std::span{user_kernel->presets}.subspan(1)},
                    {"warnings", empty_array}};
    for (const KernelParam& param : user_kernel->params) properties["params"].push_back(describe_kernel_param(param));
    for (const KernelPass& pass : user_kernel->passes) properties["passes"].push_back(pass.kernel_name);
    for (size_t i = 0; i < user_kernel->resources.size(); ++i) {
        const KernelResource& resource = user_kernel->resources[i];
        properties["buffers"].push_back({{"name", resource.name},
                                         {"role", i == user_kernel->output_index ? "output"
                                                  : resource.input_index         ? "input"
                                                                                 : "data"},
                                         {"element_bytes", resource.element.bytes}});
    }
    for (const Diagnostic& warning : user_kernel->warnings)
        properties["warnings"].push_back(to_string(std::vector{warning}));
    return properties;
}

}  // namespace clview::detail
