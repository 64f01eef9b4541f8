#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/text_output.h"
#include "core/text.h"
#include "settings/settings.h"

namespace clview::detail {
namespace {

int list_settings() {
    Settings settings;
    for (const Param& param : describe_params(settings)) {
        const ParamInfo& info = param.info;
        std::string allowed;
        if (!info.choices.empty())
            allowed = fmt::format("  ({})", join_text(info.choices, ", "));
        else if (info.range && info.range->high < 1e9)
            allowed = fmt::format("  ({} to {})", info.range->low, info.range->high);
        print_text("{}={}{}\n    {}\n", info.key, format_value(param), allowed, info.help);
    }
    return 0;
}

}  // namespace

Command make_settings_command() {
    return {"settings", "List the setting keys for --set, with their defaults", {}, list_settings};
}

}  // namespace clview::detail
