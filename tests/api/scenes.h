// Scenes with known answers, built through the public API.
#pragma once

#include <clview/renderer.h>

namespace clview::api_test {

inline constexpr Camera front_camera{.eye = {0, 0, 4}, .fov_y_degrees = 53.130102F};  // sees -2 to 2 at z = 0

inline constexpr std::array<float, 12> quad_positions{-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
inline constexpr std::array<std::uint32_t, 6> quad_indices{0, 1, 2, 0, 2, 3};

// Covers pixels 8 to 23 in x and y, as seen by front_camera at 32 x 32.
inline Mesh make_quad(int material) {
    return {.name = "quad", .positions = quad_positions, .indices = quad_indices, .material = material};
}

// A Lambertian quad in a uniform environment of radiance 1, so the quad's radiance equals `albedo`.
inline Scene make_quad_scene(Color albedo = {0.5F, 0.25F, 0}) {
    Scene scene;
    scene.add_mesh(make_quad(scene.add_material({.name = "paint", .base_color = albedo, .specular = 0})));
    scene.set_environment("1,1,1");
    return scene;
}

inline Settings make_settings() {
    return Settings{}.set_size(32, 32).set_samples(16).set_reference(true).set_camera(front_camera);
}

// Over the central 8 x 8 pixels.
inline float compute_center_mean(const Image& image, int channel) {
    float sum = 0;
    for (int i = 0; i < 64; ++i) sum += image.at(image.width / 2 - 4 + i % 8, image.height / 2 - 4 + i / 8, channel);
    return sum / 64;
}

}  // namespace clview::api_test
