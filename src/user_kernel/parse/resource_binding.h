// Binds pointer and image arguments to the resources of a user kernel.
#pragma once

#include "user_kernel/parse/kernel_selection.h"
#include "user_kernel/parse/resource_plan.h"
#include "user_kernel/parse/type_probe.h"

namespace clview::detail {

// Creates user_kernel.resources, and a pass for each of `kernels` with a binding for each argument. Arguments that are
// neither memory nor of a built-in type keep ArgumentRole::params. The result is parallel to user_kernel.resources.
std::vector<ResourceUsage> bind_resources(const UserKernelRequest& request, const AnnotatedSource& source,
                                          const std::vector<CompiledKernel>& kernels, const MeasuredTypes& types,
                                          u64 max_buffer_bytes, UserKernel& user_kernel);

}  // namespace clview::detail
