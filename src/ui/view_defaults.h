#pragma once

#include <optional>
#include <vector>

#include "settings/settings.h"

namespace clview::detail {

// The default values of the opened inputs, and camera edits relative to them. `values` is always the view's.
class ViewDefaults {
public:
    // `pivot_offset` belongs to the default camera, and is as in FramedCamera.
    void set_defaults(std::vector<OwnedParam> params, double pivot_offset);

    [[nodiscard]] Settings make_settings(const Values& values) const;

    // Writes the fields of `camera` that differ from their defaults to `values`, and erases the others.
    void store_camera(Values& values, Camera camera, double pivot_offset);

    // Returns the offset that was given with the current camera target, or 0.
    [[nodiscard]] double get_pivot_offset(const Values& values) const;

private:
    struct Pivot {
        glm::dvec3 target{0};
        double offset = 0;
    };

    Values defaults_;
    Camera default_camera_;
    double default_pivot_offset_ = 0;
    std::optional<Pivot> pivot_;  // from the last store_camera
};

}  // namespace clview::detail
