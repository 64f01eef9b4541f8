#pragma once

#include "user_kernel/parse/user_kernel.h"
#include "user_kernel/run/extent.h"

namespace clview::detail {

// The current values of a user kernel's parameters, and the sizes that depend on them.
class ParamValues {
public:
    // A parameter that is not in `values` has its default. Throws UsageError.
    ParamValues(const UserKernel& user_kernel, const Values& values);

    // One number per component of user_kernel.params[param_index].
    [[nodiscard]] const std::vector<double>& get_numbers(size_t param_index) const { return numbers_[param_index]; }

    // `token` is a parameter key or a number.
    [[nodiscard]] size_t resolve_length(const std::string& token) const;

    // `output_size` is the base of empty and scaling rules. Throws Error if the result is too large.
    [[nodiscard]] Extent resolve_extent(const SizeRule& rule, Size output_size) const;

private:
    const UserKernel* user_kernel_;
    std::vector<std::vector<double>> numbers_;
};

}  // namespace clview::detail
