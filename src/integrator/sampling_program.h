#pragma once

#include "compute/context.h"

namespace clview::detail {

// The constructors of PathGuiding and AdaptiveSampler block on this program unless the context has already built it.
inline ProgramRequest make_sampling_program_request() {
    return {.name = "sampling",
            .source = load_embedded_source("integrator/sampling.cl"),
            .options = "-cl-denorms-are-zero"};
}

}  // namespace clview::detail
