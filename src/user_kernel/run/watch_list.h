#pragma once

#include <string>
#include <vector>

#include "shared/watch_list.h"

namespace clview::detail {

// Returns "label = value" for each watch() call in `list`. `labels` is UserKernel::watch_labels.
std::vector<std::string> format_watch_list(const ClviewWatchList& list, const std::vector<std::string>& labels);

}  // namespace clview::detail
