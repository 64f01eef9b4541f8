// State and utilities shared by the model readers. A reader throws Error with a message that follows "Cannot open FILE:
// ".
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "io/model/model.h"
#include "scene/rig.h"

namespace clview::detail {

// Decoded images by request key, shared between the frames of a mesh sequence.
using ImageCache = std::map<std::string, std::shared_ptr<const ByteImage>>;

// The state of loading one model file.
class LoadContext {
public:
    LoadContext(fs::path file, LoadOptions load_options, ImageCache cached_images = {});

    // `fraction` is from 0 to 1. Throws CancelledError after a stop request. Thread-safe.
    void report_geometry_progress(double fraction);

    // Appends `text` to model.warnings, unless it is a duplicate. Thread-safe.
    void add_warning(const std::string& text);

    // Resolves a file reference of the model, tolerating backslashes, different letter case and absolute paths from
    // another machine. If the file is missing and `kind` is not empty, adds a warning.
    std::optional<fs::path> resolve_file(std::string_view name, std::string_view kind, const fs::path& directory = {});

    // Reserves an index in Scene::images. Requests with the same `key` share the index.
    int request_image(const std::string& key, std::function<ByteImage()> create_image);
    int request_image_file(const fs::path& file);  // a colour texture, converted to sRGB

    // Runs the image requests in parallel. A failed request adds a warning, and its texture references are cleared.
    void load_requested_images();

    // Loads the requested images, and sets the model's rest pose and clips from `rig`, which indexes the scene's
    // materials.
    void finish_with_rig(Rig rig);

    const fs::path path;
    const LoadOptions options;
    Model model;
    ImageCache images;

private:
    struct ImageRequest {
        std::string key;
        std::function<ByteImage()> create_image;
    };

    void report_progress(double fraction);

    std::mutex mutex_;
    double reported_fraction_ = 0;
    std::vector<ImageRequest> requests_;
    std::map<std::string, int> request_indices_;
};

// For formats without materials: light grey, or white if the mesh has vertex colours.
Material make_default_material(bool has_vertex_colors);

// Instancing can multiply the triangle count beyond any file size, so call this before iterating over triangles.
void check_triangle_count(const Rig& rig);

// Selects the reader by the extension, and prefixes its errors with the file name.
void read_model_file(LoadContext& context);

void read_gltf(LoadContext& context);
void read_obj(LoadContext& context);
void read_ply(LoadContext& context);
void read_stl(LoadContext& context);
void read_vox(LoadContext& context);
void read_with_assimp(LoadContext& context);

// Like read_gltf, with `bytes` as the contents of context.path.
void parse_gltf(std::string_view bytes, LoadContext& context);

}  // namespace clview::detail
