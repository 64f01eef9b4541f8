#include "user_kernel/parse/resource_plan.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"

namespace clview::detail {
namespace {

bool has_name_affix(const std::string& name, std::initializer_list<std::string_view> affixes) {
    return std::ranges::any_of(affixes, [lower = to_lower_case(name)](std::string_view affix) {
        return lower.starts_with(affix) || lower.ends_with(affix);
    });
}

bool has_input_name(const std::string& name) { return has_name_affix(name, {"in", "input", "src", "source"}); }

SizeRule to_size_rule(const std::vector<size_t>& shape) {
    SizeRule rule;
    for (size_t i = shape.size(); i-- > 0;) rule.push_back(std::to_string(shape[i]));
    return rule;
}

class ResourcePlanner {
public:
    ResourcePlanner(const UserKernelRequest& request, const std::vector<ResourceUsage>& usages,
                    const std::vector<size_t>& dimensions, UserKernel& user_kernel)
        : request_{request},
          usages_{usages},
          dimensions_{dimensions},
          user_kernel_{user_kernel},
          resources_{user_kernel.resources} {}

    void plan_all() {
        select_output();
        select_inputs();
        if (request_.describe_only) return;
        for (size_t i = 0; i < user_kernel_.passes.size(); ++i)
            infer_global_size(user_kernel_.passes[i], dimensions_[i]);
        for (size_t i = 0; i < resources_.size(); ++i) {
            infer_resource_size(i);
            const bool is_overwritten =
                i == user_kernel_.output_index && !usages_[i].is_read && !resources_[i].is_double_buffered;
            if (usages_[i].is_written_each_frame && !is_overwritten && !resources_[i].input_index)
                user_kernel_.is_stateful = true;
        }
    }

private:
    // A general compute kernel that is given arrays has no image output, unless its arguments indicate pixels.
    [[nodiscard]] bool is_array_kernel() const {
        if (user_kernel_.has_argument(ArgumentRole::size) || request_.input_count > 0) return false;
        const size_t dimensions = user_kernel_.passes.back().global_size.empty()
                                      ? dimensions_.back()
                                      : user_kernel_.passes.back().global_size.size();
        const bool has_initial_arrays = std::ranges::any_of(
            resources_, [](const KernelResource& resource) { return resource.initial_data != nullptr; });
        const bool writes_colors = std::ranges::any_of(resources_, [](const KernelResource& resource) {
            return resource.is_written && resource.format && resource.format->channels > 1;
        });
        if (dimensions == 2) return has_initial_arrays && !writes_colors;  // matrices
        if (user_kernel_.has_argument(ArgumentRole::width)) return false;
        return dimensions == 3 ||
               (dimensions == 1 && (has_initial_arrays || !user_kernel_.passes.back().global_size.empty()));
    }

    // The resource with the highest score is the output. Returns 0 if resource `i` cannot be the output.
    [[nodiscard]] int score_output_candidate(size_t i) const {
        const KernelResource& resource = resources_[i];
        if (usages_[i].annotations.has_tag("output")) {
            if (!resource.format)
                throw SourceError{usages_[i].offset,
                                  "@output requires a pixel type: float, float4, uchar4, uint or image2d_t"};
            return 9;
        }
        const bool is_named_output = has_name_affix(resource.name, {"out", "output", "dst", "dest", "result"});
        if (!resource.format || resource.initial_data || resource.is_double_buffered ||
            usages_[i].annotations.has_tag("buffer") || is_array_kernel())
            return 0;
        if (usages_[i].last_writer != user_kernel_.passes.size() - 1 ||
            (user_kernel_.has_argument(ArgumentRole::splats) && !is_named_output))
            return 0;
        if (is_named_output) return 4;
        if (has_input_name(resource.name)) return 1;
        return usages_[i].is_read ? 2 : 3;
    }

    void select_output() {
        int best_score = 1;
        for (size_t i = 0; i < resources_.size(); ++i) {
            if (const int score = score_output_candidate(i); score >= best_score) {
                best_score = score;
                user_kernel_.output_index = i;
            }
        }
    }

    void select_inputs() {
        size_t count = 0;
        for (size_t i = 0; i < resources_.size(); ++i) {
            KernelResource& resource = resources_[i];
            if (i == user_kernel_.output_index || resource.initial_data || resource.is_double_buffered ||
                usages_[i].annotations.has_tag("buffer"))
                continue;
            // A non-const pointer that is passed to a function counts as written, but may only be read.
            const bool may_be_read_only =
                user_kernel_.passes.size() == 1 && usages_[i].is_read && count < request_.input_count;
            if ((resource.is_written && !may_be_read_only) || (!usages_[i].is_read && count >= request_.input_count))
                continue;
            const bool receives_image = resource.format && (user_kernel_.produces_images() || resource.is_image ||
                                                            count < request_.input_count);
            if (!receives_image && request_.describe_only) continue;
            if (!receives_image)
                throw UsageError{
                    fmt::format("{} reads the buffer '{}', which has no data.", user_kernel_.name, resource.name),
                    Hint{fmt::format("Give --buffer {0}=FILE, {0}=zeros:N or {0}=random:N.", resource.name)}};
            resource.input_index = count++;
        }
        if (count == 0 && request_.input_count > 0 && user_kernel_.output_index &&
            usages_[*user_kernel_.output_index].is_read)
            resources_[*user_kernel_.output_index].input_index = 0;  // an in-place filter
    }

    void infer_global_size(KernelPass& pass, size_t dimensions) const {
        if (!pass.global_size.empty()) return;
        if (dimensions == 0 && !user_kernel_.produces_images()) {
            pass.global_size.emplace_back("1");
            return;
        }
        if ((user_kernel_.produces_images() || request_.input_count > 0) && dimensions < 3) {
            pass.is_flat = dimensions == 1;
            return;
        }
        for (const ArgumentBinding& binding : pass.bindings) {
            const auto& initial_data =
                binding.role == ArgumentRole::resource ? resources_[binding.resource_index].initial_data : nullptr;
            if (!initial_data || (dimensions > 1 && initial_data->shape.size() != dimensions)) continue;
            const SizeRule rule =
                to_size_rule(dimensions == 1 ? std::vector{initial_data->element_count} : initial_data->shape);
            // The largest input sets the range, rather than a small lookup table.
            if (pass.global_size.empty() ||
                (dimensions == 1 && initial_data->element_count > std::stoul(pass.global_size[0]) &&
                 !resources_[binding.resource_index].is_written))
                pass.global_size = rule;
        }
        if (pass.global_size.empty())
            throw UsageError{fmt::format("Cannot infer the global size of kernel {}.", pass.kernel_name),
                             Hint{"Give --range N, WxH or WxHxD."}};
    }

    void infer_resource_size(size_t i) {
        KernelResource& resource = resources_[i];
        if (resource.initial_data) resource.size_rule = to_size_rule(resource.initial_data->shape);
        if (!resource.size_rule.empty() || resource.input_index || !usages_[i].first_writer) return;
        const KernelPass& writer = user_kernel_.passes[*usages_[i].first_writer];
        const bool set_by_user = &writer == &user_kernel_.passes.back() && !user_kernel_.settings.global_size.empty();
        const bool has_size_argument =
            user_kernel_.has_argument(ArgumentRole::size) || user_kernel_.has_argument(ArgumentRole::width);
        const bool is_2d = writer.global_size.size() == 2 ||
                           (writer.global_size.size() == 1 && writer.global_size[0].find_first_of("/*") == 0);
        if (i != user_kernel_.output_index || (is_2d && !(set_by_user && has_size_argument)))
            resource.size_rule = writer.global_size;
    }

    const UserKernelRequest& request_;
    const std::vector<ResourceUsage>& usages_;
    const std::vector<size_t>& dimensions_;
    UserKernel& user_kernel_;
    std::vector<KernelResource>& resources_;
};

}  // namespace

void plan_resources(const UserKernelRequest& request, const std::vector<ResourceUsage>& usages,
                    const std::vector<size_t>& dimensions, UserKernel& user_kernel) {
    ResourcePlanner{request, usages, dimensions, user_kernel}.plan_all();
}

}  // namespace clview::detail
