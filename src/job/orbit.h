#pragma once

#include <glm/vec2.hpp>

#include "job/job_callbacks.h"
#include "render/engine.h"

namespace clview::detail {

// Frames the model of a ready engine from the azimuth and elevation in `degrees`.
void apply_orbit(Engine& engine, glm::dvec2 degrees, const LogCallback& log);

}  // namespace clview::detail
