// Reads model files of any supported format.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/cancellation.h"
#include "core/error.h"
#include "core/file.h"
#include "scene/scene.h"

namespace clview::detail {

struct Clip {
    std::string name;
    double seconds = 0;
    double frames_per_second = 0;  // of a mesh sequence; 0 for continuous motion

    void serialize(auto& archive) { archive(name, seconds, frames_per_second); }
};

struct Model {
    Scene scene;                        // the rest pose, or the first frame of a mesh sequence
    std::vector<std::string> warnings;  // one message for each feature that was ignored or replaced
    std::vector<fs::path> files;        // the dependencies of the model, including missing files

    // The canonical paths of the referenced files that lie outside the directory tree of their model file.
    std::vector<fs::path> external_files;

    // Features of the model that were rendered differently when films had format 1, each as a noun phrase such as
    // "hidden nodes". A film of that format cannot be extended unless this is empty.
    std::vector<std::string> film_1_differences;

    std::vector<std::string> scenes;  // the names that LoadOptions can select
    std::vector<std::string> variants;
    std::vector<Clip> clips;

    // Evaluates the scene at `seconds` of `clip`, clamped to its duration; empty if there are no clips. Static meshes
    // are shared with `scene`. May read a file and throw Error. Thread-safe.
    std::function<Scene(size_t clip, double seconds)> pose;
};

struct LoadOptions {
    std::string scene;    // the name or index of a glTF scene; empty for the default
    std::string variant;  // the name or index of a material variant
    double sequence_fps = 30;
    bool format_up_axis = true;       // rotates STL files from Z-up to Y-up
    float smooth_angle_degrees = 30;  // STL edges with a smaller dihedral angle are shaded smoothly

    std::function<void(float fraction)> on_progress;  // called from any thread, one call at a time
    std::stop_token stop;
};

// Loads `files` as one scene, or the demo scene if `files` is empty. A nonexistent path with %d or %04d is the pattern
// of a mesh sequence. Throws Error with the name of the failing file, or CancelledError after a stop request.
Model load_model(const std::vector<fs::path>& files, const LoadOptions& options = {});

// The index of the name `selector` in `names`, or else `selector` as an index.
std::optional<size_t> find_choice(const std::vector<std::string>& names, const std::string& selector);

// Like find_choice, but throws UsageError, listing `names`, if a non-empty `selector` matches nothing.
std::optional<size_t> resolve_choice(const std::vector<std::string>& names, const std::string& selector,
                                     std::string_view kind);

std::vector<std::string> get_names(const auto& items) {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const auto& item : items) names.push_back(item.name);
    return names;
}

// Tests the extension only.
bool is_model_file(const fs::path& path);

}  // namespace clview::detail
