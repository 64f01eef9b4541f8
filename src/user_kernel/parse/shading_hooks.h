// Supports files that define no kernel, but a `surface` or `sky` function for the path tracer. A generated kernel
// renders the sky to an equirectangular environment map and takes the parameters of both functions. The file is then an
// ordinary UserKernel, and errors appear after a small build instead of the path tracer's.
#pragma once

#include "user_kernel/parse/annotations.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {

inline constexpr Size sky_map_size{2048, 1024};

// Returns an empty string if `source` has no hooks. Throws SourceError.
std::string generate_sky_kernel(const AnnotatedSource& source);

// The wrapper through which the path tracer calls `surface`, or an empty string. Appends its parameter keys to `keys`.
std::string generate_surface_wrapper(const AnnotatedSource& source, std::vector<std::string>& keys);

// The parameter values that the path tracer passes to the wrapper.
std::vector<float> pack_surface_values(const UserKernel& user_kernel, const Values& values);

enum class SourceKind { unknown, plain, traces_model, shading };

// Classifies by parsing alone, without compiling.
SourceKind classify_source(const SourceFile& source);

}  // namespace clview::detail
