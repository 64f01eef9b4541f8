// Extracts commands, listings, code spans and links from README.md and docs/*.md.
#pragma once

#include <string>
#include <vector>

#include "core/file.h"

namespace clview::detail {

// A fenced code block whose language is not `sh`.
struct Listing {
    std::string language;
    std::string text;
};

// The content under one heading.
struct Section {
    std::string anchor;
    std::vector<Listing> listings;
    std::vector<std::string> commands;  // lines of shell blocks, and code spans that are command lines
    std::vector<std::string> spans;     // every `code span`
    std::vector<std::string> links;
};

// Returns paths relative to the source directory.
std::vector<std::string> list_manual_pages();

std::vector<Section> read_page(const fs::path& path);

// Returns the first capture group of each match of `pattern` in `text`.
std::vector<std::string> find_all_matches(const std::string& text, const std::string& pattern);

}  // namespace clview::detail
