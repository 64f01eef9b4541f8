// The KEY of object.KEY.visible and material.KEY.color.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scene/scene.h"

namespace clview::detail {

// A key of digits alone is an index. Any other is a name.
bool is_part_index(std::string_view key);

// One unique name key for each of `names`, in order. It is the name itself, except that:
// - a control character, or a byte that is not part of valid UTF-8, becomes \xNN;
// - an empty name becomes "unnamed";
// - a repeated name gets the suffix #2, #3, ..., and a name of digits alone #1, #2, ...
std::vector<std::string> make_part_keys(const std::vector<std::string>& names);

struct PartKeys {
    std::vector<std::string> objects;  // by instance index
    std::vector<std::string> materials;
};

PartKeys make_part_keys(const Scene& scene);

}  // namespace clview::detail
