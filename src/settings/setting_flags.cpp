#include "settings/setting_flags.h"

#include <map>

#include "settings/settings.h"
#include "user_kernel/parse/user_kernel.h"
#include "user_kernel/workbench/workbench_settings.h"

namespace clview::detail {

namespace {

using FlagsByKey = std::map<std::string, ParamFlags, std::less<>>;

FlagsByKey collect_declared_flags() {
    Settings settings;
    UserKernelSettings user_kernel;
    WorkbenchSettings workbench;
    FlagsByKey flags;
    for (const auto& params : {describe_params(settings), describe_params(user_kernel), describe_params(workbench)})
        for (const Param& param : params) flags.emplace(param.info.key, param.info.flags);
    return flags;
}

}  // namespace

bool has_setting_flag(std::string_view key, ParamFlags flag) {
    if (is_edit_key(key)) return has_flag(edit_param_flags, flag);
    if (key.starts_with(buffer_key_prefix)) return has_flag(buffer_param_flags, flag);
    static const FlagsByKey declared_flags = collect_declared_flags();
    const auto found = declared_flags.find(key);
    return found != declared_flags.end() && has_flag(found->second, flag);
}

}  // namespace clview::detail
