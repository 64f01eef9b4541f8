// The JSON of clview's own files and reports. Only json.cpp instantiates the parser and the serializer, which take long
// to compile.
#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace clview::detail {

using Json = nlohmann::ordered_json;

// Throws Json::exception for invalid syntax, and Error for more than 16 levels of nesting.
Json parse_json(std::string_view text);

struct JsonStyle {
    int indent = -1;           // -1 writes one line
    bool ascii_only = false;   // escapes all other characters, including DEL and the C1 control characters
    bool strict_utf8 = false;  // invalid UTF-8 throws Json::exception instead of becoming U+FFFD
};

std::string format_json(const Json& json, const JsonStyle& style = {});

}  // namespace clview::detail
