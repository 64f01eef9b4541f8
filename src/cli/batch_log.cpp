#include "cli/batch_log.h"

#include <cstdio>

#include "cli/json_output.h"
#include "core/json.h"

namespace clview::detail {
namespace {

Json matrix_to_json(const glm::dmat4& matrix) {
    Json rows;
    for (int row = 0; row < 4; ++row) rows.push_back({matrix[0][row], matrix[1][row], matrix[2][row], matrix[3][row]});
    return rows;
}

Json vector_to_json(glm::dvec3 vector) { return {vector.x, vector.y, vector.z}; }

Json camera_to_json(const BatchItemResult& result) {
    const Camera& camera = result.camera;
    const double focal_length_pixels = result.focal_length_pixels;
    const Size size = result.size;
    return {{"eye", vector_to_json(camera.eye)},
            {"target", vector_to_json(camera.target)},
            {"up", vector_to_json(camera.up)},
            {"fov", camera.fov_y_degrees},
            {"orthographic", camera.orthographic},
            {"world_from_camera", matrix_to_json(result.world_from_camera)},
            {"camera_from_world", matrix_to_json(glm::inverse(result.world_from_camera))},
            {"intrinsics",
             {{focal_length_pixels, 0, 0.5 * size.width}, {0, focal_length_pixels, 0.5 * size.height}, {0, 0, 1}}}};
}

}  // namespace

void print_batch_item(const BatchItemResult& result) {
    Json json{{"file", result.file}, {"ok", !result.error}};
    if (result.error) {
        json["error"] = *result.error;
    } else {
        json["output"] = result.output.string();
        if (!result.messages.empty()) json["notices"] = result.messages;
        json["wait_seconds"] = result.wait_seconds;
        json["render_seconds"] = result.render_seconds;
        json["samples"] = result.sample_count;
        json["size"] = {result.size.width, result.size.height};
        json["triangles"] = result.triangle_count;
        json["bounds"] = {vector_to_json(result.bounds.low), vector_to_json(result.bounds.high)};
        json["camera"] = camera_to_json(result);
    }
    print_json(json, -1);
    std::fflush(stdout);
}

}  // namespace clview::detail
