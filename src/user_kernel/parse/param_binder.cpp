#include "user_kernel/parse/param_binder.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"
#include "user_kernel/parse/argument_role.h"
#include "user_kernel/parse/kernel_param.h"
#include "user_kernel/parse/size_rule.h"

namespace clview::detail {

size_t ParamBinder::add_param(const std::string& key, NumberType type, const Annotations& annotations, size_t offset) {
    const auto index =
        static_cast<size_t>(std::ranges::find(user_kernel_.params, key,
                                              [](const KernelParam& existing) { return existing.param.info.key; }) -
                            user_kernel_.params.begin());
    if (index == user_kernel_.params.size())
        user_kernel_.params.push_back(source_.make_param(key, type, annotations));
    else if (user_kernel_.params[index].type != type)
        throw SourceError{offset, fmt::format("'{}' has a different type in an earlier pass", key)};
    else if (has_widget_annotation(annotations) && !annotated_keys_.contains(key))
        user_kernel_.params[index] = source_.make_param(key, type, annotations);
    if (has_widget_annotation(annotations)) annotated_keys_.insert(key);
    return index;
}

void ParamBinder::bind_fields(ArgumentBinding& binding, const SourceDeclaration& declaration,
                              const MeasuredType& type) {
    constexpr size_t max_array_widgets = 64;
    for (size_t field_index = 0; field_index < type.layout.fields.size(); ++field_index) {
        const TypeField& field = type.layout.fields[field_index];
        const Annotations& annotations =
            field.path.empty() ? declaration.annotations : type.field_annotations[field_index];
        for (size_t i = 0; i < std::min(field.element_count, max_array_widgets); ++i) {
            const std::string key = binding.name + field.path + (field.element_count > 1 ? fmt::format("[{}]", i) : "");
            const size_t param = add_param(key, field.type, annotations, declaration.begin);
            std::string& group = user_kernel_.params[param].param.info.group;
            if (group.empty() && !field.path.empty()) group = binding.name;
            binding.slots.push_back({param, field.offset + i * field.type.get_byte_size()});
        }
    }
}

bool ParamBinder::bind_resource_size(ArgumentBinding& binding) {
    for (size_t i = 0; i < user_kernel_.resources.size(); ++i) {
        if (binding.name != user_kernel_.resources[i].name + "_size") continue;
        binding.role = ArgumentRole::resource_size;
        binding.resource_index = i;
        user_kernel_.resources[i].keeps_input_size = true;
        return true;
    }
    return false;
}

void ParamBinder::bind_values(const CompiledKernel& kernel, KernelPass& pass) {
    for (size_t i = 0; i < pass.bindings.size(); ++i) {
        ArgumentBinding& binding = pass.bindings[i];
        const SourceDeclaration declaration = kernel.find_declaration(binding.name);
        if (binding.role == ArgumentRole::local_memory) {
            Annotations annotations = declaration.annotations;
            annotations.help = "Element count of this local buffer; 0 means the work-group size.";
            binding.slots.push_back({add_param(binding.name, {'u'}, annotations, declaration.begin)});
        }
        if (binding.role != ArgumentRole::params) continue;
        if (const auto number = binding.type.get_number_type();
            number && !has_widget_annotation(declaration.annotations) && source_.annotated.hooks.empty()) {
            binding.role = find_role_by_name(binding.name, *number).value_or(ArgumentRole::params);
            if (binding.role != ArgumentRole::params || bind_resource_size(binding)) continue;
        }
        bind_fields(binding, declaration, types_.at(get_element_type(kernel.signature->arguments[i])));
    }
}

void ParamBinder::bind_array_lengths() {
    for (KernelPass& pass : user_kernel_.passes) {
        for (ArgumentBinding& binding : pass.bindings) {
            const auto number = binding.type.get_number_type();
            if (!number || number->is_float() || number->lane_count != 1 || annotated_keys_.contains(binding.name) ||
                pass.global_size.empty())
                continue;
            static const std::set<std::string> length_names{"n",    "count", "length",       "len",
                                                            "size", "num",   "num_elements", "numelements"};
            const bool is_length = binding.role == ArgumentRole::params && pass.global_size.size() == 1 &&
                                   length_names.contains(to_lower_case(binding.name));
            if (!is_length && binding.role != ArgumentRole::width && binding.role != ArgumentRole::height) continue;
            const std::string& length =
                pass.global_size[binding.role == ArgumentRole::height ? std::min<size_t>(1, pass.global_size.size() - 1)
                                                                      : 0];
            binding.role = ArgumentRole::params;
            binding.slots = {{add_param(binding.name, *number, {}, 0)}};
            if (is_positive_integer(length))
                user_kernel_.params[binding.slots[0].param_index] =
                    source_.make_param(binding.name, *number, {}, std::stod(length));
        }
    }
}

}  // namespace clview::detail
