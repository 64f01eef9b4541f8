#pragma once

#include "film/display_transform.h"

namespace clview::detail {

// A linear image on the device, with the display transform that converts it to bytes.
struct DeviceImage {
    DisplayTransform& display_transform;
    const Buffer<glm::vec4>& linear;
    Size size;
    FilmSettings settings;
};

}  // namespace clview::detail
