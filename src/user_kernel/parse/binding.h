#pragma once

#include "user_kernel/parse/prepared_source.h"

namespace clview::detail {

// Fills in the passes, resources and parameters of `user_kernel`, whose program must be built. Throws SourceError for
// an invalid source file and UsageError for invalid request values.
void bind_arguments(Context& context, const UserKernelRequest& request, const PreparedSource& source,
                    UserKernel& user_kernel);

}  // namespace clview::detail
