#pragma once

#include "render/user_kernel_loader.h"

namespace clview::detail {

// The path tracer with the `surface` and `sky` functions of a user kernel file.
std::unique_ptr<Renderer> make_shading_renderer(const RendererOptions& options, UserKernelSelection selection);

}  // namespace clview::detail
