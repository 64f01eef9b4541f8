// Batch rendering (`render --each`): one image per model, in one process.
#pragma once

#include <functional>
#include <optional>

#include "job/file_render.h"

namespace clview::detail {

struct BatchItemResult {
    std::string file;
    fs::path output;
    std::optional<std::string> error;   // if set, the following fields are not valid
    std::vector<std::string> messages;  // from loading the model
    double wait_seconds = 0;            // for the model to load
    double render_seconds = 0;
    int sample_count = 0;
    Size size;
    u64 triangle_count = 0;
    Bounds bounds;
    Camera camera;
    glm::dmat4 world_from_camera{1};  // the camera looks along -Z, with Y up
    double focal_length_pixels = 0;   // for an orthographic camera, pixels per world unit
};

using BatchItemCallback = std::function<void(const BatchItemResult& result)>;

// Renders the models in request.view.files that belong to request.shard; all other files are inputs shared by every
// model. request.view.output is a pattern with {name}, {ext}, {folder} or {index}. Calls `on_item` for each model, in
// order, once its image is written or it has failed. Returns the number of failures.
int render_batch(const FileRenderRequest& request, const JobCallbacks& callbacks, const BatchItemCallback& on_item);

}  // namespace clview::detail
