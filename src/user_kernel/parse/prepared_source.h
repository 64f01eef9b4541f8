// Preprocesses a user kernel file for the compiler. Baked values and watch() instrumentation are text edits that
// preserve line numbers, so that diagnostics map back to the original source.
#pragma once

#include "user_kernel/parse/annotations.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {

class PreparedSource {
public:
    PreparedSource(const UserKernelRequest& request, const UserKernelSettings& settings);

    // Returns the program to build, and adds the presets, annotated macros and watch labels to `user_kernel`. Throws
    // SourceError.
    ProgramRequest rewrite_source(UserKernel& user_kernel);

    // A parameter holding its default, or the selected preset's value.
    [[nodiscard]] KernelParam make_param(const std::string& key, NumberType type, const Annotations& annotations,
                                         double fallback = 0) const;

    // Maps locations in the rewritten source to locations in the user's files.
    [[nodiscard]] std::vector<Diagnostic> remap_diagnostics(std::vector<Diagnostic> diagnostics) const;
    [[nodiscard]] Diagnostic make_diagnostic(size_t offset, std::string severity, std::string message) const;

    [[nodiscard]] bool contains_any_identifier(std::initializer_list<std::string_view> identifiers) const;
    [[nodiscard]] const std::string& get_compiler_options() const { return program_.options; }

    ExpandedSource expanded;
    AnnotatedSource annotated;  // of the expanded text

private:
    struct TextEdit {
        size_t begin = 0;
        size_t length = 0;
        std::string text;
    };

    void apply_preset(UserKernel& user_kernel);
    void bake_macros(UserKernel& user_kernel);
    void bake_arguments(const FunctionDefinition& kernel);
    void instrument_watches(const FunctionDefinition& kernel, UserKernel& user_kernel);

    ProgramRequest program_;
    Values values_;
    Values preset_;
    std::map<std::string, std::string> macro_defaults_;  // -D values of annotated macros
    std::vector<TextEdit> edits_;
};

// Parses the KEY=VALUE arguments of `tag`, starting at index `first_argument`.
Values parse_assignments(const AnnotationTag& tag, size_t first_argument);

}  // namespace clview::detail
