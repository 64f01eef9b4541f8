#include "user_kernel/run/watch_list.h"

#include <algorithm>
#include <bit>
#include <span>

#include <fmt/core.h>

#include "core/text.h"
#include "io/number_type.h"

namespace clview::detail {

std::vector<std::string> format_watch_list(const ClviewWatchList& list, const std::vector<std::string>& labels) {
    std::vector<std::string> lines;
    for (const ClviewWatchEntry& entry :
         std::span{list.entries}.first(std::clamp(list.call_count, 0, CLVIEW_MAX_WATCHES))) {
        if (static_cast<size_t>(entry.label) >= labels.size()) continue;  // the kernel overwrote the list
        std::vector<std::string> lanes;
        for (const int& bits : std::span{entry.bits}.first(std::clamp(entry.lane_count, 1, 4)))
            lanes.push_back(entry.kind == 'f' ? fmt::format("{}", std::bit_cast<float>(bits))
                                              : fmt::format("{}", load_scalar({entry.kind == 'u' ? 'u' : 'i'}, &bits)));
        lines.push_back(fmt::format("{} = {}", labels[entry.label], join_text(lanes, ", ")));
    }
    if (list.call_count > CLVIEW_MAX_WATCHES)
        lines.push_back(fmt::format("... and {} more", list.call_count - CLVIEW_MAX_WATCHES));
    return lines;
}

}  // namespace clview::detail
