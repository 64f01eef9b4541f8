#pragma once

#include <string>
#include <vector>

#include "compute/source.h"

namespace clview::detail {

struct Diagnostic {
    std::string severity;  // "error", "warning" or "note"
    std::string file;      // empty if the compiler gave no location
    int line = 0;
    int column = 0;
    std::string message;
    std::string source_line;
};

// Maps the 1-based `line` of the expanded source to its original file and line.
Diagnostic make_diagnostic(const ExpandedSource& source, size_t line, int column, std::string severity,
                           std::string message);

// Parses the build log of any Clang-based driver.
std::vector<Diagnostic> parse_build_log(std::string_view log, const ExpandedSource& source);

// Formats each as "file:line:column: error: message", followed by the source line.
std::string to_string(const std::vector<Diagnostic>& diagnostics);

}  // namespace clview::detail
