// Detects shells: inward-facing, single-sided surfaces around a model. A rasterizer culls them from outside and they
// cast no shadow, but in a path tracer they would block all light.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "scene/scene.h"

namespace clview::detail {

class ProbeTracer;

// Indices into Scene::instances.
struct Shells {
    std::vector<u32> hulls;      // closely surround other surfaces, like a toon outline
    std::vector<u32> enclosure;  // together occlude the whole environment, like a sky dome or a room
};

Shells find_shells(const Scene& scene, const ProbeTracer& tracer);

// Maps instance indices through `renumber`, dropping those for which it returns nullopt.
Shells renumber_shells(const Shells& shells, const std::function<std::optional<u32>(u32)>& renumber);

// Assigns `instances` a copy of their material that is visible to camera rays only.
void make_shells_camera_only(Scene& scene, std::span<const u32> instances);

}  // namespace clview::detail
