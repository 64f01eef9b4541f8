// A View is everything that determines an image, as plain data.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "params/values.h"

namespace clview::detail {

class ModelLoader;

// The files to load. Paths are absolute.
struct Inputs {
    std::vector<std::string> files;  // models, a user kernel and its input images; empty for the demo scene
    std::string environment;         // the value of --env; empty selects the default

    // If set, it supplies the model in place of load_model(). Inputs with another loader are another scene, whose
    // default camera and lighting are chosen again. It is not serialized.
    std::shared_ptr<const ModelLoader> model_loader;

    [[nodiscard]] bool is_environment_file() const { return environment.starts_with('/'); }

    // Returns `files`, and `environment` if it is a file.
    [[nodiscard]] std::vector<std::string> get_paths() const;

    bool operator==(const Inputs&) const = default;
    void serialize(auto& archive) { archive(files, environment); }
};

struct View {
    Inputs inputs;
    Values values;  // only those set by the user; defaults such as the camera depend on the inputs
    std::vector<std::string> stored_index_keys;  // edit keys by index that were read from a saved view

    void serialize(auto& archive) { archive(inputs, values, stored_index_keys); }
};

enum class FileKind { model, kernel, image };

FileKind get_file_kind(const std::string& path);

std::vector<std::string> filter_files(const std::vector<std::string>& paths, FileKind kind);

// Whether `files` or the `kernel` value select a user kernel, which takes the images among `files` as inputs.
bool has_image_reader(const std::vector<std::string>& files, const Values& values);

// Returns the inputs after opening `paths`. A model or a kernel replaces the files unless `append` is set. An image is
// an input of the user kernel; with no kernel, an HDR image becomes the environment map, and any other throws Error.
Inputs add_input_files(Inputs inputs, const Values& values, const std::vector<std::string>& paths, bool append);

// "teapot.obj", "teapot.obj and 2 more" or "Demo scene".
std::string make_title(const Inputs& inputs);

}  // namespace clview::detail
