#include "job/recent_files.h"

#include "core/json.h"

namespace clview::detail {
namespace {

constexpr size_t max_recent_files = 100;

fs::path get_recent_list_path() { return get_config_directory() / "recent.json"; }

}  // namespace

fs::path get_config_directory() { return get_user_directory("XDG_CONFIG_HOME", ".config"); }

std::vector<std::string> load_recent_files() {
    try {
        return parse_json(read_file(get_recent_list_path())).at("files");
    } catch (const std::exception&) {
        return {};
    }
}

void add_recent_files(const std::vector<std::string>& paths) {
    const std::vector<std::string> previous_files = load_recent_files();
    std::vector<std::string> files = paths;
    for (const std::string& previous_file : previous_files)
        if (files.size() < max_recent_files && !std::ranges::contains(paths, previous_file))
            files.push_back(previous_file);
    if (files == previous_files) return;
    try {
        fs::create_directories(get_config_directory());
        write_file_atomically(
            get_recent_list_path(),
            format_json(Json{{"version", 1}, {"files", files}}, {.indent = 2, .strict_utf8 = true}) + "\n");
    } catch (const std::exception&) {
        return;
    }
}

}  // namespace clview::detail
