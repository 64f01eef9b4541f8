#pragma once

#include <algorithm>
#include <vector>

namespace clview::detail {

// Repeatedly splits the part with the largest gain, until there are `count` parts or none can be split. Part::gain is
// negative if the part cannot be split. `split` returns a pair of parts, which stay adjacent in the result.
template <typename Part, typename Split>
std::vector<Part> split_greedily(Part root, size_t count, const Split& split) {
    std::vector<Part> parts{root};
    while (parts.size() < count) {
        const auto best = std::ranges::max_element(parts, {}, &Part::gain);
        if (!(best->gain >= 0)) break;
        const auto [first, second] = split(*best);
        *best = second;
        parts.insert(best, first);
    }
    return parts;
}

}  // namespace clview::detail
