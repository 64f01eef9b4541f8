#pragma once

#include <algorithm>
#include <cmath>

namespace clview::detail {

// The nearest-rank quantile at `fraction`, from 0 to 1. `values` must not be empty.
template <typename Numbers>
double quantile(Numbers values, double fraction) {
    const auto nth = values.begin() + std::lround(fraction * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, nth);
    return *nth;
}

}  // namespace clview::detail
