#include "user_kernel/parse/kernel_selection.h"

#include <algorithm>

#include "core/text.h"

namespace clview::detail {
namespace {

bool is_pass(const Annotations& annotations) {
    return annotations.has_tag("pass") || annotations.has_tag("once") || annotations.has_tag("repeat");
}

// In source order. The kernel generated for shading hooks receives the annotations and arguments of the hooks.
std::vector<CompiledKernel> list_kernels(const AnnotatedSource& source,
                                         const std::vector<KernelSignature>& signatures) {
    std::vector<CompiledKernel> candidates;
    for (const KernelSignature& signature : signatures) {
        const auto definition = std::ranges::find(source.kernels, signature.name, &FunctionDefinition::name);
        const std::string& code = source.code;
        candidates.push_back(
            {&signature, definition != source.kernels.end()
                             ? *definition
                             : FunctionDefinition{.name = signature.name, .offset = code.size(), .body = code}});
    }
    if (candidates.empty()) throw SourceError{0, "the file has no kernel, and no surface or sky function"};
    for (const FunctionDefinition& hook : source.hooks) {
        FunctionDefinition& definition = candidates.front().definition;
        definition.body = "clview_out[get_global_id(1)] =";
        definition.annotations.tags.append_range(hook.annotations.tags);
        for (SourceDeclaration argument : hook.arguments) {
            argument.annotations.tags.push_back({"group", {hook.name}});
            definition.arguments.push_back(std::move(argument));
        }
    }
    std::ranges::stable_sort(candidates, {}, [](const CompiledKernel& kernel) { return kernel.definition.offset; });
    return candidates;
}

}  // namespace

SourceDeclaration CompiledKernel::find_declaration(const std::string& name) const {
    const auto found = std::ranges::find(definition.arguments, name, &SourceDeclaration::name);
    return found != definition.arguments.end() ? *found : SourceDeclaration{.name = name, .begin = definition.offset};
}

std::vector<CompiledKernel> select_kernels(const AnnotatedSource& source, UserKernel& user_kernel) {
    const std::vector<CompiledKernel> candidates = list_kernels(source, user_kernel.program.build->kernels);
    std::vector<CompiledKernel> selected;
    for (const CompiledKernel& kernel : candidates) {
        if (is_pass(kernel.definition.annotations))
            selected.push_back(kernel);
        else
            user_kernel.entries.push_back(kernel.definition.name);
    }
    if (user_kernel.entries.empty()) return selected;
    // An unknown entry point is reported when the settings are validated, so that an interactive session can
    // continue.
    const auto requested =
        std::ranges::find(user_kernel.entries, to_lower_case(user_kernel.settings.entry), to_lower_case);
    const std::string& entry = requested != user_kernel.entries.end() ? *requested : user_kernel.entries.front();
    selected.push_back(
        *std::ranges::find(candidates, entry, [](const CompiledKernel& kernel) { return kernel.definition.name; }));
    return selected;
}

}  // namespace clview::detail
