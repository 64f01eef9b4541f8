// Parameter sweeps for benchmarks.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace clview::detail {

struct Sweep {
    std::string key;  // a setting, a user kernel's parameter or macro, or `local`
    std::vector<std::string> values;
};

using SweptValues = std::vector<std::pair<std::string, std::string>>;

// The Cartesian product; one empty combination if `sweeps` is empty.
std::vector<SweptValues> list_combinations(const std::vector<Sweep>& sweeps);

}  // namespace clview::detail
