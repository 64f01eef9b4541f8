// Parses the @-annotations in a kernel file's comments and locates its kernels, arguments and structs. Types and names
// come from the compiler; this parser only needs source offsets.
#pragma once

#include <string>
#include <vector>

#include "core/error.h"

namespace clview::detail {

// An error at `offset` in the expanded source.
class SourceError : public Error {
public:
    SourceError(size_t position, const std::string& message) : Error{message}, offset{position} {}

    size_t offset;
};

struct AnnotationTag {
    std::string name;                    // without the @
    std::vector<std::string> arguments;  // the tokens up to the next tag or the end of the line
    size_t offset = 0;

    // The leading arguments that are numbers, separated by spaces or commas.
    [[nodiscard]] std::vector<double> parse_numbers() const;
    [[nodiscard]] std::string join_arguments() const;
};

struct Annotations {
    std::vector<AnnotationTag> tags;
    std::string help;  // the comment text outside tags

    [[nodiscard]] const AnnotationTag* find_tag(std::string_view name) const;
    [[nodiscard]] bool has_tag(std::string_view name) const { return find_tag(name) != nullptr; }
};

// A function argument or a struct field.
struct SourceDeclaration {
    std::string name;
    std::string type;        // the last token before the name, such as "float3" or "Particle"
    std::string directives;  // the preprocessor lines between the previous declaration and this one
    size_t begin = 0;
    size_t name_offset = 0;
    int array_rank = 0;
    Annotations annotations;
};

struct FunctionDefinition {
    std::string name;
    size_t offset = 0;
    Annotations annotations;
    std::vector<SourceDeclaration> arguments;
    size_t arguments_end = 0;  // offset of the closing parenthesis
    size_t body_begin = 0;     // offset of the opening brace
    std::string body;          // without comments
};

struct StructDefinition {
    std::vector<std::string> names;  // the struct tag and the typedef name
    std::vector<SourceDeclaration> fields;
    std::string trailing_directives;  // see SourceDeclaration::directives
};

// `#define NAME VALUE  // @...`
struct MacroDefinition {
    std::string name;
    std::string value;
    size_t begin = 0;  // offset of the value
    Annotations annotations;
};

struct AnnotatedSource {
    std::string code;  // the source with comments replaced by spaces
    std::vector<FunctionDefinition> kernels;
    std::vector<FunctionDefinition> hooks;  // the `surface` and `sky` functions of a file without kernels
    std::vector<StructDefinition> structs;
    std::vector<MacroDefinition> defines;
    std::vector<AnnotationTag> presets;

    [[nodiscard]] const FunctionDefinition* find_hook(std::string_view name) const;
    [[nodiscard]] const StructDefinition* find_struct(std::string_view name) const;
};

AnnotatedSource parse_annotations(std::string_view text);

// The offsets at which `word` occurs in `code` as a complete identifier.
std::vector<size_t> find_identifier(std::string_view code, std::string_view word);

// The offset of the bracket that matches the one at `open`, or code.size().
size_t find_closing_bracket(std::string_view code, size_t open);

// The first offset at or after `start` that is not whitespace, or code.size().
size_t skip_whitespace(std::string_view code, size_t start);

}  // namespace clview::detail
