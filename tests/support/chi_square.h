#pragma once

#include <span>

namespace clview::detail {

// Pearson's test: the probability of a deviation from `expected` at least as large as that of `observed`. Bins with an
// expected count below 5 are pooled.
double compute_chi_square_p_value(std::span<const double> observed, std::span<const double> expected);

}  // namespace clview::detail
