#include "user_kernel/run/param_values.h"

#include <algorithm>
#include <climits>

#include <fmt/core.h>

#include "user_kernel/parse/kernel_param.h"

namespace clview::detail {

ParamValues::ParamValues(const UserKernel& user_kernel, const Values& values) : user_kernel_{&user_kernel} {
    numbers_.reserve(user_kernel.params.size());
    for (const KernelParam& param : user_kernel.params)
        numbers_.push_back(resolve_param_numbers(param.param, param.type, values));
}

size_t ParamValues::resolve_length(const std::string& token) const {
    for (size_t i = 0; i < numbers_.size(); ++i)
        if (user_kernel_->params[i].param.info.key == token)
            return static_cast<size_t>(std::clamp(numbers_[i][0], 0.0, 1e12));
    return std::stoul(token);
}

Extent ParamValues::resolve_extent(const SizeRule& rule, Size output_size) const {
    Extent extent = make_2d_extent(output_size);
    if (rule.empty()) return extent;
    if (rule[0].starts_with('/') || rule[0].starts_with('*')) {
        for (size_t axis = 0; axis < 2; ++axis) {
            const std::string& scale = axis == 0 ? rule.front() : rule.back();
            const size_t factor = std::stoul(scale.substr(1));
            size_t& length = extent.lengths[axis];
            length = scale[0] == '*' ? length * factor : (length + factor - 1) / factor;
        }
    } else {
        extent = {.dimensions = rule.size()};
        for (size_t axis = 0; axis < rule.size(); ++axis)
            extent.lengths[axis] = std::max<size_t>(resolve_length(rule[axis]), 1);
    }
    const std::vector<double> lengths(extent.lengths.begin(), extent.lengths.end());
    if (std::ranges::max(lengths) > INT_MAX || lengths[0] * lengths[1] * lengths[2] > 0x1p40)
        throw Error{fmt::format("The size {} is too large; the limits are 2^31 - 1 per axis and 2^40 in total.",
                                to_string(extent))};
    return extent;
}

}  // namespace clview::detail
