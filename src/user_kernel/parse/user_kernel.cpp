#include "user_kernel/parse/user_kernel.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "core/text.h"
#include "user_kernel/parse/binding.h"
#include "user_kernel/parse/prepared_source.h"

namespace clview::detail {
namespace {

const std::vector<std::string> argument_tags{"range",  "default", "log",   "color",  "colour",
                                             "toggle", "menu",    "group", "bake",   "output",
                                             "buffer", "next",    "size",  "format", "preset"};
const std::vector<std::string> kernel_tags{"pass", "once", "repeat", "size", "local", "set", "scale", "preset"};
const std::set<std::string> documentation_tags{"param",     "brief",   "details", "note",   "return",
                                               "returns",   "see",     "file",    "author", "date",
                                               "copyright", "license", "version", "warning"};

void warn_about_unknown_tags(const PreparedSource& source, std::vector<Diagnostic>& warnings) {
    const auto check_annotations = [&](const Annotations& annotations, const std::vector<std::string>& known_tags) {
        for (const AnnotationTag& tag : annotations.tags)
            if (!std::ranges::contains(known_tags, tag.name) &&
                !documentation_tags.contains(tag.name.substr(0, tag.name.find('['))))
                warnings.push_back(
                    source.make_diagnostic(tag.offset, "warning",
                                           fmt::format("unknown annotation @{}; the nearest is @{}", tag.name,
                                                       find_nearest_match(tag.name, known_tags))));
    };
    for (const auto* functions : {&source.annotated.kernels, &source.annotated.hooks}) {
        for (const FunctionDefinition& kernel : *functions) {
            check_annotations(kernel.annotations, kernel_tags);
            for (const SourceDeclaration& argument : kernel.arguments)
                check_annotations(argument.annotations, argument_tags);
        }
    }
    for (const MacroDefinition& define : source.annotated.defines) check_annotations(define.annotations, argument_tags);
}

Values select_build_values(const UserKernel& user_kernel, const Values& values) {
    Values selected;
    for (const OwnedParam& param : user_kernel.list_params())
        if (param.info.on_change == Change::reload && values.contains(param.info.key))
            selected.insert(*values.find(param.info.key));
    return selected;
}

}  // namespace

std::vector<Param> describe_params(UserKernelSettings& settings) {
    const auto make_reload_info = [](std::string key, std::string help, ParamFlags flags = {}) {
        return ParamInfo{.key = std::move(key),
                         .on_change = Change::reload,
                         .flags = ParamFlags::input_specific | flags,
                         .help = std::move(help)};
    };
    return {
        make_param(settings.entry, make_reload_info("effect.entry", "The entry point: the kernel of the file to run.")),
        make_param(settings.preset, make_reload_info("effect.preset", "A preset of parameter values from the file.")),
        make_param(settings.build_options,
                   make_reload_info("effect.options", "Options for the compiler, such as -D and -I.",
                                    ParamFlags::requires_trust)),
        make_param(settings.global_size, make_reload_info("effect.range", "The global work size: N, WxH or WxHxD.",
                                                          ParamFlags::requires_trust)),
        make_param(settings.local_size, make_reload_info("effect.local", "The work-group size: N, WxH or WxHxD.",
                                                         ParamFlags::requires_trust)),
        make_param(
            settings.is_srgb_encoded,
            make_reload_info("effect.encoded", "Float pixels hold sRGB values as files store them, not linear light.")),
    };
}

bool UserKernel::has_argument(ArgumentRole role) const {
    return std::ranges::any_of(passes, [role](const KernelPass& pass) {
        return std::ranges::contains(pass.bindings, role, &ArgumentBinding::role);
    });
}

size_t UserKernel::get_input_count() const {
    return std::ranges::count_if(resources,
                                 [](const KernelResource& resource) { return resource.input_index.has_value(); });
}

size_t UserKernel::get_resource_index(std::string_view resource) const {
    std::vector<std::string_view> names;
    for (const KernelResource& candidate : resources) {
        if (candidate.name == resource) return names.size();
        names.emplace_back(candidate.name);
    }
    throw UsageError{fmt::format("{} has no buffer '{}'.", name, resource),
                     Hint{fmt::format("Its buffers are: {}.", join_text(names, ", "))}};
}

bool UserKernel::is_animated() const {
    const bool has_feedback =
        has_argument(ArgumentRole::next_state) || (is_stateful && std::ranges::any_of(passes, &KernelPass::runs_once));
    return has_argument(ArgumentRole::time) || has_argument(ArgumentRole::time_step) ||
           has_argument(ArgumentRole::frame) || (has_feedback && get_input_count() == 0 && !is_progressive());
}

std::vector<OwnedParam> UserKernel::list_params() const {
    std::vector<OwnedParam> result;
    result.reserve(params.size());
    for (const KernelParam& kernel_param : params) result.push_back(kernel_param.param);
    UserKernelSettings default_settings;
    for (const Param& setting : describe_params(default_settings)) {
        OwnedParam& added = result.emplace_back(make_owned_param(setting));
        if (setting.info.key == "effect.entry") added.info.choices = entries;
        if (setting.info.key == "effect.preset") added.info.choices = presets;
        if (!added.info.choices.empty()) added.value = std::vector<int>{0};
    }
    std::set<std::string> pointers;
    for (const KernelPass& pass : passes)
        for (const ArgumentBinding& binding : pass.bindings)
            if (binding.by_pointer ||
                (binding.role == ArgumentRole::resource && !resources[binding.resource_index].is_image))
                pointers.insert(binding.name);
    for (const std::string& pointer : pointers)
        result.push_back({{.key = buffer_key_prefix + pointer,
                           .on_change = Change::reload,
                           .flags = buffer_param_flags,
                           .help = "Initial contents: a raw or .npy file, zeros:N or random:N."},
                          std::string{}});
    return result;
}

bool UserKernel::needs_rebuild(const Values& values) const {
    return select_build_values(*this, values) != build_values;
}

Values filter_valid_values(std::vector<OwnedParam> params, Values values, bool lenient) {
    for (OwnedParam& declared : params) {
        const auto entry = values.find(declared.info.key);
        if (entry == values.end()) continue;
        try {
            parse_value(declared.get_param(), entry->second);
        } catch (const UsageError&) {
            if (!lenient) throw;
            values.erase(entry);
        }
    }
    return values;
}

std::shared_ptr<const UserKernel> build_user_kernel(Context& context, const UserKernelRequest& request) {
    auto user_kernel = std::make_shared<UserKernel>();
    user_kernel->name = fs::path{request.source.name}.filename().string();
    apply_values(describe_params(user_kernel->settings), request.values);
    PreparedSource source{request, user_kernel->settings};
    user_kernel->watched_files = source.expanded.dependencies;
    try {
        user_kernel->program = context.get_program(source.rewrite_source(*user_kernel));
        user_kernel->warnings = source.remap_diagnostics(user_kernel->program.build->diagnostics);
        warn_about_unknown_tags(source, user_kernel->warnings);
        bind_arguments(context, request, source, *user_kernel);
    } catch (const BuildError& error) {
        throw BuildError{{.name = user_kernel->name,
                          .diagnostics = source.remap_diagnostics(error.build.diagnostics),
                          .dependencies = user_kernel->watched_files}};
    } catch (const SourceError& error) {
        throw BuildError{{.name = user_kernel->name,
                          .diagnostics = {source.make_diagnostic(error.offset, "error", error.what())},
                          .dependencies = user_kernel->watched_files}};
    }
    user_kernel->build_values = select_build_values(*user_kernel, request.values);
    return user_kernel;
}

}  // namespace clview::detail
