// Includes are expanded here instead of by the driver, so that the cache key and the file watcher cover every file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/file.h"

namespace clview::detail {

struct SourceFile {
    std::string name;  // used in diagnostics
    std::string text;
    fs::path path;  // empty unless on disk; its directory is searched first for includes
};

// `name` is relative to kernels/, as in "film/film.cl".
SourceFile load_embedded_source(const std::string& name);
SourceFile load_source_file(const fs::path& path);

// Includes are searched in the including file's directory, then in `includes`, `include_directories` and the embedded
// kernels/.
struct ProgramRequest {
    std::string name;  // for messages and the cache listing
    SourceFile source;
    std::map<std::string, std::string> defines;
    std::string options;  // compiler options; each -I is appended to include_directories
    std::map<std::string, SourceFile> includes;
    std::vector<fs::path> include_directories;
    bool fresh = false;  // bypass both this cache and the driver's
};

struct SourceLine {
    int file = 0;  // index into ExpandedSource::names
    int line = 0;  // 1-based
};

struct ExpandedSource {
    std::string text;
    std::vector<SourceLine> lines;  // the origin of each line of `text`
    std::vector<std::string> names;
    std::vector<fs::path> dependencies;  // files read from disk, and search paths at which none was found
};

// A missing include becomes an #error, so it is harmless inside a false #if.
ExpandedSource expand_source(const ProgramRequest& request);

// Replaces every character of each comment with a space, except line breaks.
std::string blank_comments(std::string_view text);

}  // namespace clview::detail
