#include "user_kernel/parse/prepared_source.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include <fmt/core.h>

#include "core/text.h"
#include "user_kernel/parse/kernel_param.h"
#include "user_kernel/parse/shading_hooks.h"

namespace clview::detail {
namespace {

constexpr const char* rewritten_name = "<kernel>";

// -D and -I are applied by our include expansion, which supports values with spaces and puts their effect in the cache
// key.
void parse_build_options(const std::string& options, ProgramRequest& program) {
    std::istringstream tokens{options};
    for (std::string token; tokens >> std::quoted(token);) {
        const std::string flag = token.substr(0, 2);
        if (flag != "-D" && flag != "-I") {
            program.options += (program.options.empty() ? "" : " ") + token;
            continue;
        }
        token.erase(0, 2);
        if (token.empty()) tokens >> std::quoted(token);
        const size_t equals = token.find('=');
        if (flag == "-I")
            program.include_directories.emplace_back(token);
        else
            program.defines[token.substr(0, equals)] =
                equals == std::string::npos ? std::string{"1"} : token.substr(equals + 1);
    }
}

// Returns the type in a cast such as "(float3)(1, 2, 3)" and removes the cast from `value`. Without a cast, the type is
// float if there is a decimal point or an exponent, and otherwise int.
NumberType extract_macro_type(std::string& value) {
    if (const size_t close = value.find(')'); value.starts_with('(') && close != std::string::npos) {
        if (const auto explicit_type =
                find_number_type(trim_whitespace(std::string_view{value}.substr(1, close - 1)))) {
            value.erase(0, close + 1);
            return *explicit_type;
        }
    }
    const bool is_float =
        value.find_first_of(".eE") != std::string::npos && value.find_first_of("0123456789") != std::string::npos;
    return {is_float ? 'f' : 'i'};
}

}  // namespace

Values parse_assignments(const AnnotationTag& tag, size_t first_argument) {
    Values values;
    for (size_t i = first_argument; i < tag.arguments.size(); ++i) {
        const size_t equals = tag.arguments[i].find('=');
        if (equals == std::string::npos || equals == 0)
            throw SourceError{tag.offset,
                              fmt::format("@{} takes KEY=VALUE with no spaces, not '{}'", tag.name, tag.arguments[i])};
        values[tag.arguments[i].substr(0, equals)] = tag.arguments[i].substr(equals + 1);
    }
    return values;
}

PreparedSource::PreparedSource(const UserKernelRequest& request, const UserKernelSettings& settings)
    : program_{.name = fs::path{request.source.name}.filename().string(),
               .source = request.source,
               .defines = request.scene_defines,
               .fresh = request.bypass_cache},
      values_{request.values} {
    parse_build_options(settings.build_options + (request.disable_optimization ? " -cl-opt-disable" : ""), program_);
    for (const MacroDefinition& define : parse_annotations(expand_source(program_).text).defines)
        if (has_widget_annotation(define.annotations)) macro_defaults_.insert(program_.defines.extract(define.name));
    expanded = expand_source(program_);
    annotated = parse_annotations(expanded.text);
}

bool PreparedSource::contains_any_identifier(std::initializer_list<std::string_view> identifiers) const {
    return std::ranges::any_of(identifiers,
                               [&](std::string_view token) { return !find_identifier(annotated.code, token).empty(); });
}

void PreparedSource::apply_preset(UserKernel& user_kernel) {
    user_kernel.presets.emplace_back("default");
    const std::string selected_name = to_lower_case(user_kernel.settings.preset);
    for (const AnnotationTag& preset : annotated.presets) {
        if (preset.arguments.empty()) throw SourceError{preset.offset, "@preset takes a name, then KEY=VALUE pairs"};
        const Values assignments = parse_assignments(preset, 1);
        for (const auto& [key, value] : assignments)
            if (!key.contains('.') && !contains_any_identifier({key}))
                throw SourceError{preset.offset, fmt::format("the file has no parameter '{}'", key)};
        if (!std::ranges::contains(user_kernel.presets, preset.arguments[0]))
            user_kernel.presets.push_back(preset.arguments[0]);
        if (to_lower_case(preset.arguments[0]) == selected_name) preset_.insert(assignments.begin(), assignments.end());
    }
    user_kernel.defaults = preset_;
}

KernelParam PreparedSource::make_param(const std::string& key, NumberType type, const Annotations& annotations,
                                       double fallback) const {
    OwnedParam result = make_kernel_param(key, type, annotations, fallback);
    if (annotations.has_tag("bake")) result.info.on_change = Change::reload;
    if (const auto preset = preset_.find(key); preset != preset_.end()) parse_value(result.get_param(), preset->second);
    return {std::move(result), type};
}

void PreparedSource::bake_macros(UserKernel& user_kernel) {
    for (const MacroDefinition& define : annotated.defines) {
        if (!has_widget_annotation(define.annotations)) continue;
        std::string value = define.value;
        const NumberType type = extract_macro_type(value);
        if (macro_defaults_.contains(define.name)) extract_macro_type(value = macro_defaults_.at(define.name));
        Annotations annotations = define.annotations;
        annotations.tags.insert(annotations.tags.begin(), {{"default", {value}, define.begin}, {"bake"}});
        const KernelParam& baked = user_kernel.params.emplace_back(make_param(define.name, type, annotations));
        edits_.push_back({define.begin, define.value.size(),
                          format_literal(type, resolve_param_numbers(baked.param, type, values_))});
    }
}

// Assigning a literal to the argument enables constant folding.
void PreparedSource::bake_arguments(const FunctionDefinition& kernel) {
    for (const SourceDeclaration& argument : kernel.arguments) {
        if (!argument.annotations.has_tag("bake")) continue;
        const auto type = find_number_type(argument.type);
        if (!type)
            throw SourceError{argument.begin,
                              fmt::format("@bake requires a built-in number type, not '{}'", argument.type)};
        const std::string_view declaration =
            std::string_view{annotated.code}.substr(argument.begin, argument.name_offset - argument.begin);
        for (const size_t position : find_identifier(declaration, "const"))
            edits_.push_back({argument.begin + position, 5, "     "});
        const std::vector<double> numbers =
            resolve_param_numbers(make_param(argument.name, *type, argument.annotations).param, *type, values_);
        edits_.push_back(
            {kernel.body_begin + 1, 0, fmt::format(" {} = {};", argument.name, format_literal(*type, numbers))});
    }
}

void PreparedSource::instrument_watches(const FunctionDefinition& kernel, UserKernel& user_kernel) {
    const size_t previous_count = user_kernel.watch_labels.size();
    for (const size_t position : find_identifier(kernel.body, "watch")) {
        const size_t open = skip_whitespace(kernel.body, position + 5);
        if (open == kernel.body.size() || kernel.body[open] != '(') continue;
        edits_.push_back({kernel.body_begin + position, 5, "CLVIEW_WATCH"});
        edits_.push_back({kernel.body_begin + open + 1, 0, fmt::format("{}, ", user_kernel.watch_labels.size())});
        user_kernel.watch_labels.emplace_back(trim_whitespace(
            std::string_view{kernel.body}.substr(open + 1, find_closing_bracket(kernel.body, open) - open - 1)));
    }
    if (user_kernel.watch_labels.size() > previous_count)
        edits_.push_back({kernel.arguments_end, 0,
                          std::string{kernel.arguments.empty() ? "" : ", "} + "global ClviewWatchList* clview_watch"});
}

ProgramRequest PreparedSource::rewrite_source(UserKernel& user_kernel) {
    user_kernel.uses_work_groups =
        contains_any_identifier({"get_local_id", "get_local_size", "get_group_id", "get_num_groups", "barrier",
                                 "reqd_work_group_size", "async_work_group_copy"});
    user_kernel.queries_global_range =
        user_kernel.uses_work_groups ||
        contains_any_identifier({"get_global_size", "get_global_offset", "get_work_dim", "get_global_linear_id"});
    apply_preset(user_kernel);
    bake_macros(user_kernel);
    for (const FunctionDefinition& hook : annotated.hooks) bake_arguments(hook);
    size_t watches_in_kernels = 0;
    for (const FunctionDefinition& kernel : annotated.kernels)
        watches_in_kernels += find_identifier(kernel.body, "watch").size();
    const bool defines_own_watch = find_identifier(annotated.code, "watch").size() > watches_in_kernels;
    for (const FunctionDefinition& kernel : annotated.kernels) {
        bake_arguments(kernel);
        if (!defines_own_watch) instrument_watches(kernel, user_kernel);
    }

    std::string text = expanded.text;
    std::ranges::stable_sort(edits_, std::ranges::greater{}, &TextEdit::begin);
    for (const TextEdit& edit : edits_) text.replace(edit.begin, edit.length, edit.text);
    if (const std::string wrapper = generate_surface_wrapper(annotated, user_kernel.surface_keys); !wrapper.empty())
        user_kernel.surface_source = text + wrapper;
    user_kernel.has_sky = annotated.find_hook("sky") != nullptr;
    text += generate_sky_kernel(annotated);
    ProgramRequest rewritten{.name = program_.name,
                             .source = {.name = "<prelude>"},
                             .options = program_.options,
                             .includes = {{"rewritten", {rewritten_name, text}}},
                             .fresh = program_.fresh};
    if (!annotated.hooks.empty()) rewritten.source.text += "#include \"lib/surface_point.h\"\n";
    if (user_kernel.queries_global_range) rewritten.source.text += "#include \"workbench/global_range.h\"\n";
    if (!user_kernel.watch_labels.empty()) rewritten.source.text += "#include \"workbench/watch.h\"\n";
    rewritten.source.text += "#include \"rewritten\"\n";
    return rewritten;
}

std::vector<Diagnostic> PreparedSource::remap_diagnostics(std::vector<Diagnostic> diagnostics) const {
    for (Diagnostic& entry : diagnostics)
        if (entry.file == rewritten_name)
            entry = detail::make_diagnostic(expanded, entry.line, entry.column, entry.severity, entry.message);
    return diagnostics;
}

Diagnostic PreparedSource::make_diagnostic(size_t offset, std::string severity, std::string message) const {
    const std::string_view before = std::string_view{expanded.text}.substr(0, offset);
    const auto column = static_cast<int>(before.size() - before.rfind('\n'));
    return detail::make_diagnostic(expanded, std::ranges::count(before, '\n') + 1, column, std::move(severity),
                                   std::move(message));
}

}  // namespace clview::detail
