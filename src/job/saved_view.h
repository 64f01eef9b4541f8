// Serializes views as JSON files, PNG text chunks and command lines.
#pragma once

#include "core/file.h"
#include "render/status.h"

namespace clview::detail {

// The keyword of the PNG text chunk that holds the view.
inline constexpr const char* png_view_keyword = "clview";

// A screenshot's view stores the sample count that was reached; this chunk stores the window's sample limit.
inline constexpr const char* png_sample_limit_keyword = "clview sample limit";

// Returns a view that reproduces the image on any machine: the camera and the lighting are explicit, and values that do
// not apply to these inputs or affect only the window are omitted.
View make_portable_view(const SceneInfo& scene_info, const Values& values);

// Input paths are stored relative to `path`.
void save_view(const fs::path& path, const View& view);

// Convert between a view and its JSON text, with input paths relative to `path`. If a path is not UTF-8,
// serialize_view() omits the inputs.
std::string serialize_view(const fs::path& path, const View& view);
View parse_saved_view(const std::string& text, const fs::path& path, const std::vector<std::string>& candidates = {});

// Stores the content hash of each input file in place of its path. Reads the files.
std::string serialize_anonymous_view(const View& view);

// True for a .json file, and for a PNG with a view chunk.
bool contains_view(const fs::path& path);

// Content hashes are resolved against `candidates` and then the recent files, each of which is read.
View load_view(const fs::path& path, const std::vector<std::string>& candidates = {});

// If `path` is a screenshot, sets render.samples in `values` to its stored sample limit.
void restore_sample_limit(const fs::path& path, Values& values);

// Returns the equivalent `clview render` command line, quoted for a POSIX shell.
std::string format_render_command(const View& view, const std::string& output);

}  // namespace clview::detail
