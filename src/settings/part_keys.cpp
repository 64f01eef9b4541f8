#include "settings/part_keys.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "core/control_characters.h"
#include "io/model/model.h"

namespace clview::detail {

bool is_part_index(std::string_view key) {
    return !key.empty() && key.find_first_not_of("0123456789") == std::string_view::npos;
}

std::vector<std::string> make_part_keys(const std::vector<std::string>& names) {
    std::vector<std::string> keys;
    keys.reserve(names.size());
    for (const std::string& name : names) keys.push_back(name.empty() ? "unnamed" : escape_control_characters(name));
    // A suffix never takes the key of a part that is literally named "Wheel#2".
    const std::unordered_set<std::string> literal_keys{keys.begin(), keys.end()};
    std::unordered_map<std::string, size_t> last_suffixes;
    for (std::string& key : keys) {
        size_t& suffix = last_suffixes[key];
        if (++suffix == 1 && !is_part_index(key)) continue;
        while (literal_keys.contains(fmt::format("{}#{}", key, suffix))) ++suffix;
        key = fmt::format("{}#{}", key, suffix);
    }
    return keys;
}

PartKeys make_part_keys(const Scene& scene) {
    return {make_part_keys(get_names(scene.instances)), make_part_keys(get_names(scene.materials))};
}

}  // namespace clview::detail
