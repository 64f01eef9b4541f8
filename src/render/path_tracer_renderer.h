#pragma once

#include "render/renderer.h"

namespace clview::detail {

// The built-in path tracer. `kernel` is Settings::kernel, passed early so that its program loads in parallel with the
// scene.
std::unique_ptr<Renderer> make_path_tracer_renderer(const RendererOptions& options, int kernel);

}  // namespace clview::detail
