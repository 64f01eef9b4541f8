#include "support/chi_square.h"

#include <cmath>

namespace clview::detail {

double compute_chi_square_p_value(std::span<const double> observed, std::span<const double> expected) {
    constexpr double min_expected = 5;
    double statistic = 0;
    double bin_count = 0;
    double pooled_observed = 0;
    double pooled_expected = 0;
    const auto add_bin = [&](double count, double mean) {
        statistic += (count - mean) * (count - mean) / mean;
        ++bin_count;
    };
    for (size_t i = 0; i < observed.size(); ++i) {
        if (expected[i] >= min_expected) {
            add_bin(observed[i], expected[i]);
        } else {
            pooled_observed += observed[i];
            pooled_expected += expected[i];
        }
    }
    // Padding a nearly empty pool on both sides keeps the approximation valid, and still catches stray counts.
    const double padding = std::fmax(min_expected - pooled_expected, 0);
    add_bin(pooled_observed + padding, pooled_expected + padding);

    // Wilson and Hilferty 1931: the cube root of the statistic is nearly normal.
    const double degrees_of_freedom = std::fmax(bin_count - 1, 1);
    const double variance = 2 / (9 * degrees_of_freedom);
    return 0.5 * std::erfc((std::cbrt(statistic / degrees_of_freedom) - 1 + variance) / std::sqrt(2 * variance));
}

}  // namespace clview::detail
