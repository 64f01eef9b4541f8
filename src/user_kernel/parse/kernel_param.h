// Converts annotated kernel arguments to parameters, and parameter values to numbers.
#pragma once

#include "io/number_type.h"
#include "params/values.h"
#include "user_kernel/parse/annotations.h"

namespace clview::detail {

// Whether `annotations` make the argument a parameter, which overrides a built-in meaning of its name.
bool has_widget_annotation(const Annotations& annotations);

// `fallback` is the default value if there is no @default. Throws SourceError.
OwnedParam make_kernel_param(const std::string& key, NumberType type, const Annotations& annotations,
                             double fallback = 0);

// The value of `param` in `values`, or its default. Throws UsageError if it is invalid or not representable in `type`.
std::vector<double> resolve_param_numbers(OwnedParam param, NumberType type, const Values& values);

// An OpenCL C expression that evaluates exactly to `numbers`.
std::string format_literal(NumberType type, std::span<const double> numbers);

}  // namespace clview::detail
