// Compatibility with saved views of version 1.
#pragma once

#include "params/values.h"
#include "settings/lighting.h"

namespace clview::detail {

// The defaults of a version 1 view that differ from the current ones.
Values get_view_1_defaults();

// The lighting of LightingMethod::view_1.
LightingSettings choose_view_1_lighting(const Scene& scene);

}  // namespace clview::detail
