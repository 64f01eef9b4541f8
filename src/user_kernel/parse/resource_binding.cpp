#include "user_kernel/parse/resource_binding.h"

#include <algorithm>

#include <fmt/core.h>

#include "user_kernel/parse/argument_role.h"
#include "user_kernel/parse/octree.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {
namespace {

class ResourceBinder {
public:
    ResourceBinder(const UserKernelRequest& request, const AnnotatedSource& source, const MeasuredTypes& types,
                   u64 max_buffer_bytes, UserKernel& user_kernel)
        : request_{request},
          source_{source},
          types_{types},
          max_buffer_bytes_{max_buffer_bytes},
          user_kernel_{user_kernel} {}

    void add_pass(const CompiledKernel& kernel) {
        KernelPass& pass = user_kernel_.passes.emplace_back();
        pass.kernel_name = kernel.definition.name;
        for (const ArgumentInfo& argument : kernel.signature->arguments) {
            const SourceDeclaration declaration = kernel.find_declaration(argument.name);
            ArgumentBinding& binding = pass.bindings.emplace_back(ArgumentBinding{.name = argument.name});
            if (const auto role = find_fixed_role(argument, request_)) {
                binding.role = *role;
                binding.by_pointer = role == ArgumentRole::camera && argument.space != AddressSpace::value;
                continue;
            }
            if (!is_image_argument(argument)) binding.type = get_layout(argument);
            binding.by_pointer = argument.space == AddressSpace::constant && !binding.type.get_number_type() &&
                                 get_fill_spec(argument.name).empty() &&
                                 !std::ranges::contains(user_kernel_.resources, argument.name, &KernelResource::name);
            if (argument.space == AddressSpace::local) {
                binding.role = ArgumentRole::local_memory;
            } else if (is_image_argument(argument) || (argument.space != AddressSpace::value && !binding.by_pointer)) {
                binding.role =
                    declaration.annotations.has_tag("next") ? ArgumentRole::next_state : ArgumentRole::resource;
                binding.resource_index = bind_resource(kernel, argument, declaration);
            }
        }
    }

    [[nodiscard]] const std::vector<ResourceUsage>& get_usages() const { return usages_; }

private:
    [[nodiscard]] const TypeLayout& get_layout(const ArgumentInfo& argument) const {
        return types_.at(get_element_type(argument)).layout;
    }

    [[nodiscard]] std::string get_fill_spec(const std::string& name) const {
        const auto found = request_.values.find(buffer_key_prefix + name);
        return found != request_.values.end() ? found->second : "";
    }

    [[nodiscard]] KernelResource make_resource(const std::string& name, const ArgumentInfo& argument,
                                               const SourceDeclaration& declaration, std::string_view body) const {
        KernelResource resource{.name = name, .is_image = is_image_argument(argument)};
        if (resource.is_image) {
            if (!argument.type.contains("image2d_t"))
                throw SourceError{declaration.begin,
                                  fmt::format("unsupported image type '{}'; expected image2d_t", argument.type)};
            resource.element = make_number_layout(
                is_integer_image(source_.code, argument.name) ? NumberType{'u', 1, 4} : NumberType{'f', 4, 4});
        } else {
            resource.element = get_layout(argument);
        }
        if (const auto number = resource.element.get_number_type()) resource.format = find_pixel_format(*number);
        if (resource.format && resource.format->channels == 1 && !declaration.annotations.has_tag("size"))
            resource.format->channels = detect_interleaved_channels(body, argument.name);
        if (const AnnotationTag* format = declaration.annotations.find_tag("format");
            format != nullptr && !resource.is_image)
            resource.format = parse_pixel_format(format->join_arguments());
        if (resource.format && user_kernel_.settings.is_srgb_encoded) resource.format->srgb = true;

        if (const std::string fill = get_fill_spec(name); !fill.empty() && !resource.is_image) {
            resource.initial_data =
                std::make_shared<ArrayData>(make_array(fill, resource.element, max_buffer_bytes_, name));
            if (const auto file = get_fill_path(fill)) user_kernel_.watched_files.push_back(fs::absolute(*file));
        } else if (name == "octree" && argument.read_only && resource.element.get_number_type() == NumberType{'u'}) {
            resource.initial_data = load_octree(request_.voxel_file);
        }
        return resource;
    }

    size_t bind_resource(const CompiledKernel& kernel, const ArgumentInfo& argument,
                         const SourceDeclaration& declaration) {
        const AnnotationTag* next = declaration.annotations.find_tag("next");
        if (next != nullptr && next->arguments.empty())
            throw SourceError{next->offset, "@next requires the name of the buffer that holds the current state"};
        const std::string name = next != nullptr ? next->arguments[0] : argument.name;
        const auto index = static_cast<size_t>(std::ranges::find(user_kernel_.resources, name, &KernelResource::name) -
                                               user_kernel_.resources.begin());
        if (index == user_kernel_.resources.size()) {
            user_kernel_.resources.push_back(make_resource(name, argument, declaration, kernel.definition.body));
            usages_.push_back({.offset = declaration.begin});
        }
        KernelResource& resource = user_kernel_.resources[index];
        if (resource.is_image != is_image_argument(argument) ||
            (!resource.is_image && resource.element.bytes != get_layout(argument).bytes))
            throw SourceError{declaration.begin, fmt::format("'{}' has a different type in an earlier argument", name)};

        ResourceUsage& usage = usages_[index];
        usage.annotations.tags.append_range(declaration.annotations.tags);
        const PointerAccess access = resource.is_image ? PointerAccess{argument.read_only, !argument.read_only}
                                                       : analyze_pointer_access(kernel.definition.body, argument.name);
        usage.is_read = usage.is_read || access.reads || argument.read_only;
        resource.is_double_buffered = resource.is_double_buffered || next != nullptr;
        if (!argument.read_only && (access.writes || !access.reads)) {
            const size_t pass_index = user_kernel_.passes.size() - 1;
            resource.is_written = true;
            usage.first_writer = usage.first_writer.value_or(pass_index);
            usage.last_writer = pass_index;
            usage.is_written_each_frame = usage.is_written_each_frame || !kernel.definition.annotations.has_tag("once");
        }
        return index;
    }

    const UserKernelRequest& request_;
    const AnnotatedSource& source_;
    const MeasuredTypes& types_;
    u64 max_buffer_bytes_;
    UserKernel& user_kernel_;
    std::vector<ResourceUsage> usages_;
};

}  // namespace

std::vector<ResourceUsage> bind_resources(const UserKernelRequest& request, const AnnotatedSource& source,
                                          const std::vector<CompiledKernel>& kernels, const MeasuredTypes& types,
                                          u64 max_buffer_bytes, UserKernel& user_kernel) {
    ResourceBinder binder{request, source, types, max_buffer_bytes, user_kernel};
    for (const CompiledKernel& kernel : kernels) binder.add_pass(kernel);
    return binder.get_usages();
}

}  // namespace clview::detail
