#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <glm/vec2.hpp>

#include "params/values.h"

namespace clview::detail {

// The values of compare.with that are not entry points, and the value of debug.buffer that selects the output.
inline constexpr std::string_view no_baseline = "none";
inline constexpr std::string_view fresh_baseline = "fresh";
inline constexpr std::string_view output_view = "picture";

struct WorkbenchSettings {
    glm::dvec2 pan{0};
    double zoom = 1;
    std::string buffer;
    float gain = 1;
    bool highlights_non_finite = false;
    glm::ivec2 pixel{-1};
    std::string baseline;
    float difference_gain = 1;
    float timeout_seconds = 10;
    std::string raw_layout;
};

std::vector<Param> describe_params(WorkbenchSettings& settings);

// The value of compare.with in `values`; empty if there is no comparison.
std::string get_baseline_name(const Values& values);

}  // namespace clview::detail
