// Infers the purpose and size of each resource of a user kernel, and the global size of each pass.
#pragma once

#include "user_kernel/parse/annotations.h"
#include "user_kernel/parse/source_analysis.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {

// How the passes access one resource, collected while binding arguments.
struct ResourceUsage {
    size_t offset = 0;        // source offset of its first argument
    Annotations annotations;  // merged from all its arguments
    std::optional<size_t> first_writer;
    std::optional<size_t> last_writer;
    bool is_read = false;
    bool is_written_each_frame = false;
};

// `usages` is parallel to user_kernel.resources, and `dimensions` (see count_used_dimensions) to user_kernel.passes.
void plan_resources(const UserKernelRequest& request, const std::vector<ResourceUsage>& usages,
                    const std::vector<size_t>& dimensions, UserKernel& user_kernel);

}  // namespace clview::detail
