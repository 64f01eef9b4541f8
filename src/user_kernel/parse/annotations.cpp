#include "user_kernel/parse/annotations.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/core.h>

#include "compute/source.h"
#include "core/number.h"
#include "core/text.h"

namespace clview::detail {
namespace {

constexpr size_t not_found = std::string_view::npos;

bool is_identifier_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string_view get_identifier_at(std::string_view code, size_t begin) {
    size_t end = begin;
    while (end < code.size() && is_identifier_character(code[end])) ++end;
    return code.substr(begin, end - begin);
}

size_t find_line_end(std::string_view code, size_t start) { return std::min(code.find('\n', start), code.size()); }

char get_character_at(std::string_view code, size_t offset) { return offset < code.size() ? code[offset] : '\0'; }

class AnnotationParser {
public:
    explicit AnnotationParser(std::string_view text) : comments_{text} {
        source_.code = blank_comments(text);
        code_ = source_.code;
        for (size_t i = 0; i < text.size(); ++i)
            if (text[i] == code_[i] && text[i] != '\n') comments_[i] = ' ';
        for (const std::string_view marker : {"///", "//", "/**", "/*", "*/", " * "})
            for (size_t position = 0; (position = comments_.find(marker, position)) != not_found;)
                comments_.replace(position, marker.size(), marker.size(), ' ');
    }

    AnnotatedSource parse() && {
        for (const std::string_view keyword : {"kernel", "__kernel"})
            for (const size_t offset : find_identifier(code_, keyword)) read_kernel(offset);
        std::ranges::sort(source_.kernels, {}, &FunctionDefinition::offset);
        for (const std::string_view name : {"surface", "sky"})
            for (const size_t offset : find_identifier(code_, name))
                if (source_.kernels.empty()) read_function(name, offset, offset + name.size(), source_.hooks);
        for (const size_t offset : find_identifier(code_, "struct")) read_struct(offset);
        for (const size_t offset : find_identifier(code_, "define")) read_define(offset);
        for (AnnotationTag& tag : parse_annotations_between(0, code_.size()).tags)
            if (tag.name == "preset") source_.presets.push_back(std::move(tag));
        return std::move(source_);
    }

private:
    void add_annotations(Annotations& annotations, size_t begin, size_t end) const {
        for (const std::string_view line :
             split_text(std::string_view{comments_}.substr(begin, std::max(begin, end) - begin), "\n")) {
            bool in_tag = false;
            for (const std::string_view word : split_text(line, " \t")) {
                if (word.size() > 1 && word[0] == '@') {
                    annotations.tags.push_back(
                        {to_lower_case(word.substr(1)), {}, static_cast<size_t>(word.data() - comments_.data())});
                    in_tag = true;
                } else if (in_tag) {
                    annotations.tags.back().arguments.emplace_back(word);
                } else {
                    annotations.help.append(annotations.help.empty() ? "" : " ").append(word);
                }
            }
        }
    }

    [[nodiscard]] Annotations parse_annotations_between(size_t begin, size_t end) const {
        Annotations annotations;
        add_annotations(annotations, begin, end);
        return annotations;
    }

    // Reads the identifier at `position`, skipping attributes. Returns an empty view if the next token is not an
    // identifier.
    std::string_view read_identifier(size_t& position) const {
        for (;;) {
            const std::string_view word = get_identifier_at(code_, position = skip_whitespace(code_, position));
            position += word.size();
            if (word != "__attribute__") return word;
            position = std::min(find_closing_bracket(code_, skip_whitespace(code_, position)) + 1, code_.size());
        }
    }

    // Reads one declaration and leaves `position` at the next top-level comma or semicolon.
    SourceDeclaration read_declaration(size_t& position, size_t end) const {
        SourceDeclaration declaration;
        while ((position = skip_whitespace(code_, position)) < end && code_[position] != ',' &&
               code_[position] != ';') {
            if (code_[position] == '#') {
                declaration.directives += code_.substr(position, find_line_end(code_, position) - position + 1);
                position = find_line_end(code_, position);
            } else if (code_[position] == '[' || code_[position] == '(' || code_[position] == '{') {
                declaration.array_rank += code_[position] == '[' ? 1 : 0;
                position = find_closing_bracket(code_, position) + 1;
            } else if (const std::string_view word = get_identifier_at(code_, position);
                       !word.empty() && word != "__attribute__") {
                if (declaration.name.empty()) declaration.begin = position;
                if (declaration.name != "const") declaration.type = declaration.name;
                declaration.name = word;
                declaration.name_offset = position;
                position += word.size();
            } else {
                position += std::max<size_t>(word.size(), 1);
            }
        }
        return declaration;
    }

    // A trailing comment annotates the last declaration on its line; a comment on its own line annotates the next
    // declaration.
    std::vector<SourceDeclaration> read_declarations(size_t open, size_t close,
                                                     std::string* trailing_directives = nullptr) const {
        std::vector<SourceDeclaration> declarations;
        for (size_t position = open + 1; position < close; ++position) {
            SourceDeclaration next = read_declaration(position, close);
            if (next.name.empty() && trailing_directives != nullptr) *trailing_directives = next.directives;
            if (next.name.empty() || next.name == "void") continue;
            if (next.type.empty() && !declarations.empty()) next.type = declarations.back().type;  // float a, b;
            declarations.push_back(std::move(next));
        }
        size_t consumed_end = find_line_end(code_, open);
        for (size_t i = 0; i < declarations.size(); ++i) {
            add_annotations(declarations[i].annotations, consumed_end, declarations[i].begin);
            consumed_end = find_line_end(code_, declarations[i].name_offset);
            add_annotations(
                declarations[i].annotations, declarations[i].begin,
                i + 1 < declarations.size() ? std::min(consumed_end, declarations[i + 1].begin) : consumed_end);
        }
        return declarations;
    }

    void read_kernel(size_t offset) {
        size_t position = offset;
        read_identifier(position);
        if (read_identifier(position) != "void") return;
        if (const std::string_view name = read_identifier(position); !name.empty())
            read_function(name, offset, position, source_.kernels);
    }

    // `position` is the offset after the name.
    void read_function(std::string_view name, size_t offset, size_t position,
                       std::vector<FunctionDefinition>& functions) const {
        const size_t open = skip_whitespace(code_, position);
        if (get_character_at(code_, open) != '(') return;
        const size_t close = find_closing_bracket(code_, open);
        position = std::min(close + 1, code_.size());
        if (!read_identifier(position).empty() || get_character_at(code_, position) != '{') return;  // a prototype

        const size_t previous = offset == 0 ? not_found : code_.find_last_of(";}#", offset - 1);
        FunctionDefinition kernel{
            .name = std::string{name},
            .offset = offset,
            .annotations = parse_annotations_between(previous == not_found ? 0 : find_line_end(code_, previous), open),
            .arguments = read_declarations(open, close),
            .arguments_end = close,
            .body_begin = position,
            .body = std::string{code_.substr(position, find_closing_bracket(code_, position) - position)}};
        functions.push_back(std::move(kernel));
    }

    void read_struct(size_t offset) {
        size_t position = offset;
        StructDefinition definition;
        read_identifier(position);
        for (std::string_view word; !(word = read_identifier(position)).empty();) definition.names.emplace_back(word);
        if (get_character_at(code_, position) != '{') return;
        const size_t close = find_closing_bracket(code_, position);
        definition.fields = read_declarations(position, close, &definition.trailing_directives);
        position = std::min(close + 1, code_.size());
        for (std::string_view word; !(word = read_identifier(position)).empty();) definition.names.emplace_back(word);
        source_.structs.push_back(std::move(definition));
    }

    void read_define(size_t offset) {
        const size_t line_begin = code_.rfind('\n', offset) + 1;
        if (trim_whitespace(code_.substr(line_begin, offset - line_begin)) != "#") return;
        const size_t end = find_line_end(code_, offset);
        size_t position = offset;
        read_identifier(position);
        const std::string_view name = read_identifier(position);
        Annotations annotations = parse_annotations_between(position, end);
        if (position >= end || code_[position] == '(' || annotations.tags.empty()) return;
        const std::string_view value = trim_whitespace(code_.substr(position, end - position));
        if (!value.empty())
            source_.defines.push_back({std::string{name}, std::string{value},
                                       static_cast<size_t>(value.data() - code_.data()), std::move(annotations)});
    }

    AnnotatedSource source_;
    std::string_view code_;
    std::string comments_;  // the source with code replaced by spaces
};

}  // namespace

std::vector<double> AnnotationTag::parse_numbers() const {
    std::vector<double> values;
    const std::string joined = join_arguments();
    for (std::string_view word : split_text(joined, " ,()")) {
        if (word.ends_with('f')) word.remove_suffix(1);
        const std::optional<double> value = parse_number<double>(word);
        if (!value) break;
        values.push_back(*value);
    }
    return values;
}

std::string AnnotationTag::join_arguments() const { return join_text(arguments, " "); }

const AnnotationTag* Annotations::find_tag(std::string_view name) const {
    const auto found = std::ranges::find(tags, name, &AnnotationTag::name);
    return found == tags.end() ? nullptr : &*found;
}

const FunctionDefinition* AnnotatedSource::find_hook(std::string_view name) const {
    const auto found = std::ranges::find(hooks, name, &FunctionDefinition::name);
    return found == hooks.end() ? nullptr : &*found;
}

const StructDefinition* AnnotatedSource::find_struct(std::string_view name) const {
    if (name.starts_with("struct ")) name.remove_prefix(7);
    for (const StructDefinition& definition : structs)
        if (std::ranges::contains(definition.names, name)) return &definition;
    return nullptr;
}

AnnotatedSource parse_annotations(std::string_view text) { return AnnotationParser{text}.parse(); }

std::vector<size_t> find_identifier(std::string_view code, std::string_view word) {
    std::vector<size_t> offsets;
    if (word.empty()) return offsets;
    for (size_t position = 0; (position = code.find(word, position)) != not_found; position += word.size())
        if ((position == 0 || !is_identifier_character(code[position - 1])) &&
            get_identifier_at(code, position) == word)
            offsets.push_back(position);
    return offsets;
}

size_t find_closing_bracket(std::string_view code, size_t open) {
    int depth = 0;
    for (size_t position = open; (position = code.find_first_of("([{}])", position)) != not_found; ++position) {
        depth += code[position] == '(' || code[position] == '[' || code[position] == '{' ? 1 : -1;
        if (depth <= 0) return position;
    }
    return code.size();
}

size_t skip_whitespace(std::string_view code, size_t start) {
    return std::min(code.find_first_not_of(" \t\n\\", start), code.size());
}

}  // namespace clview::detail
