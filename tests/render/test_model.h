// Builds small glTF models, and renders them with the real executable.
#pragma once

#include <gmock/gmock.h>
#include <glm/glm.hpp>
#include <nlohmann/json.hpp>

#include "io/image/image_file.h"
#include "support/program.h"

namespace clview::detail {

using Arguments = std::vector<std::string>;

// Lambertian and single-sided.
nlohmann::json make_diffuse_material(glm::vec3 albedo);
nlohmann::json make_emissive_material(float radiance);
nlohmann::json make_glass_material(glm::vec3 tint, bool solid);

enum class Facing { outward, inward };

class TestModel {
public:
    // The parallelogram center +- u +- v, whose front faces along cross(u, v).
    void add_quad(glm::vec3 center, glm::vec3 u, glm::vec3 v, const nlohmann::json& material);
    void add_box(glm::vec3 center, glm::vec3 half_size, const nlohmann::json& material,
                 Facing facing = Facing::outward);

    // `direction` is that in which the light travels.
    void add_directional_light(glm::vec3 direction, float lux);
    void add_camera(glm::vec3 position, float near_distance);  // looks along -Z

    // Writes the model into the scratch directory, and returns its name.
    std::string save(const std::string& name = "model.gltf") const;

private:
    void add_mesh(const std::vector<glm::vec3>& positions, const nlohmann::json& material);
    void add_node(nlohmann::json node);

    nlohmann::json root_{{"asset", {{"version", "2.0"}}}};
    std::vector<glm::vec3> positions_;
};

// Runs `clview render` at 32x32 and 16 samples per pixel, unless `options` override them. Expects exit status 0.
fs::path render_model(const std::string& model, const std::string& output, const Arguments& options);
FloatImage render_linear(const std::string& model, const Arguments& options = {});
ByteImage render_display(const std::string& model, const Arguments& options = {});

// The mean over the pixels at most `radius` from (x, y) along each axis.
template <typename Pixel>
glm::vec4 compute_mean(const Image<Pixel>& image, int x = 16, int y = 16, int radius = 2) {
    glm::vec4 sum{0};
    for (int row = y - radius; row <= y + radius; ++row)
        for (int column = x - radius; column <= x + radius; ++column) sum += glm::vec4{image.at(column, row)};
    return sum / static_cast<float>((2 * radius + 1) * (2 * radius + 1));
}

// The values of the saved view embedded in `png`.
nlohmann::json read_view_values(const fs::path& png);

}  // namespace clview::detail
