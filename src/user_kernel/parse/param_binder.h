// Binds number and struct arguments to parameters or built-in values.
#pragma once

#include <set>

#include "user_kernel/parse/kernel_selection.h"
#include "user_kernel/parse/prepared_source.h"
#include "user_kernel/parse/type_probe.h"

namespace clview::detail {

// Adds to user_kernel.params. Arguments with the same name in different passes share a parameter.
class ParamBinder {
public:
    ParamBinder(const PreparedSource& source, const MeasuredTypes& types, UserKernel& user_kernel)
        : source_{source}, types_{types}, user_kernel_{user_kernel} {}

    // Completes the bindings that bind_resources created for `kernel` in `pass`. Throws SourceError.
    void bind_values(const CompiledKernel& kernel, KernelPass& pass);

    // For a kernel without image output: turns width, height and length arguments into parameters that default to the
    // global size. Call after plan_resources.
    void bind_array_lengths();

private:
    size_t add_param(const std::string& key, NumberType type, const Annotations& annotations, size_t offset);
    void bind_fields(ArgumentBinding& binding, const SourceDeclaration& declaration, const MeasuredType& type);
    [[nodiscard]] bool bind_resource_size(ArgumentBinding& binding);

    const PreparedSource& source_;
    const MeasuredTypes& types_;
    UserKernel& user_kernel_;
    std::set<std::string> annotated_keys_;  // keys of the parameters with a widget annotation
};

}  // namespace clview::detail
