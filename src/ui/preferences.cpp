#include "ui/preferences.h"

#include "core/json.h"
#include "job/recent_files.h"

namespace clview::detail {
namespace {

fs::path get_preferences_path() { return get_config_directory() / "window.json"; }

}  // namespace

std::vector<Param> describe_params(Preferences& preferences) {
    return {
        make_param(preferences.window_size, {.key = "window_size", .range = Range{64, 16384}}),
        make_param(preferences.interface_scale, {.key = "interface_scale", .range = Range{0.5, 4}}),
        make_param(preferences.is_panel_visible, {.key = "panel_shown"}),
        make_param(preferences.panel_width, {.key = "panel_width", .range = Range{10, 100}}),
        make_param(preferences.tab_index, {.key = "tab", .range = Range{0, 3}}),
        make_param(preferences.closed_sections, {.key = "closed_sections"}),
        make_param(preferences.directory, {.key = "folder"}),
    };
}

Preferences load_preferences() {
    Preferences preferences;
    try {
        apply_values(describe_params(preferences), parse_json(read_file(get_preferences_path())).at("values"));
        return preferences;
    } catch (const std::exception&) {
        return preferences;
    }
}

void save_preferences(Preferences preferences) {
    try {
        const Json saved{{"version", 1}, {"values", get_values(describe_params(preferences))}};
        fs::create_directories(get_config_directory());
        write_file_atomically(get_preferences_path(), format_json(saved, {.indent = 2, .strict_utf8 = true}) + "\n");
    } catch (const std::exception&) {
        return;  // with a read-only home directory, the next window starts with the defaults
    }
}

}  // namespace clview::detail
