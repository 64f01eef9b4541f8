#pragma once

#include <map>

#include "compute/context.h"
#include "io/type_layout.h"
#include "user_kernel/parse/annotations.h"

namespace clview::detail {

struct MeasuredType {
    TypeLayout layout;
    std::vector<Annotations> field_annotations;  // parallel to layout.fields
};

// By type name.
using MeasuredTypes = std::map<std::string, MeasuredType>;

// Returns the layout of each type in `names`. Macros, typedefs and attributes affect layout, so for types that are not
// built in this compiles and runs a probe kernel, on its own command queue.
MeasuredTypes measure_types(Context& context, const std::vector<std::string>& names, const AnnotatedSource& source,
                            const std::string& options);

}  // namespace clview::detail
