#include "scene/origin.h"

#include <algorithm>

namespace clview::detail {

glm::dvec3 choose_local_origin(std::span<const glm::vec3> positions) {
    if (std::ranges::none_of(positions, has_far_coordinate)) return glm::dvec3{0};
    glm::dvec3 median{0};
    double spread = 0;  // the largest interquartile range
    double distance = 0;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<float> values;
        for (size_t i = 0; i < positions.size(); i += positions.size() / 1024 + 1)
            if (std::isfinite(positions[i][axis])) values.push_back(positions[i][axis]);
        if (values.empty()) continue;
        std::ranges::sort(values);
        median[axis] = std::round(values[values.size() / 2]);
        distance = std::max(distance, std::abs(median[axis]));
        spread = std::max(spread, double{values[values.size() * 3 / 4]} - values[values.size() / 4]);
    }
    // A small part at a moderate distance, or a wide terrain at a distance where details of centimetres are lost.
    const bool is_far = distance >= min_far_coordinate &&
                        (distance > 1024 * spread || (distance >= min_survey_coordinate && distance > 8 * spread));
    return is_far ? median : glm::dvec3{0};
}

glm::dvec3 recenter_positions(std::span<glm::vec3> positions, std::span<const glm::vec3> residuals) {
    const glm::dvec3 origin = choose_local_origin(positions);
    if (origin == glm::dvec3{0}) return origin;
    for (size_t i = 0; i < positions.size(); ++i)
        positions[i] =
            glm::dvec3{positions[i]} - origin + glm::dvec3{i < residuals.size() ? residuals[i] : glm::vec3{0}};
    return origin;
}

}  // namespace clview::detail
