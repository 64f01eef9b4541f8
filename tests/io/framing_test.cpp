#include "scene/framing.h"

#include <glm/gtc/matrix_transform.hpp>

#include "io/models.h"
#include "scene/strokes.h"

namespace clview::detail {
namespace {

// 3000 points on the unit sphere, and `extra_points`.
Scene make_point_sphere(const std::vector<glm::vec3>& extra_points = {}) {
    Mesh cloud{.positions = extra_points};
    for (int i = 0; i < 3000; ++i) {
        const double y = i / 1499.5 - 1;
        cloud.positions.emplace_back(std::sqrt(1 - y * y) * std::cos(2.4 * i), y,
                                     std::sqrt(1 - y * y) * std::sin(2.4 * i));
    }
    Scene scene;
    add_object(scene, "", make_point_mesh(cloud, make_sequential_indices(cloud.positions.size())),
               add_material(scene, {}));
    return scene;
}

// Faces inward if an odd number of the components of `half_size` is negative.
void add_framing_box(Scene& scene, glm::dvec3 center, glm::dvec3 half_size, bool cull_back_faces = false) {
    Mesh box;
    for (int i = 0; i < 8; ++i) box.positions.push_back(2.0f * glm::vec3(i & 1, (i >> 1) & 1, i >> 2) - 1.0f);
    box.triangles = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                     {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    for (glm::vec3& position : box.positions) position *= glm::vec3{half_size};
    add_object(scene, "", box, add_material(scene, {.cull_back_faces = cull_back_faces}),
               glm::translate(glm::dmat4{1}, center));
}

bool is_framed_whole(const Scene& scene) {
    const Bounds bounds = compute_framing_bounds(scene);
    return bounds.low == compute_world_bounds(scene).low && bounds.high == compute_world_bounds(scene).high;
}

TEST(FramingBounds, IgnoreOutliersAtAnyDistance) {
    const Bounds bounds =
        compute_framing_bounds(make_point_sphere({{2000, 0, 0}, {0, -6, 0}, {11, 0, 9}, {0, 0, 1e20}}));
    EXPECT_NEAR(bounds.get_radius(), std::sqrt(3.0), 0.1);
}

TEST(FramingBounds, IncludeAntennaGroundPlaneAndDistantObject) {
    EXPECT_TRUE(is_framed_whole(make_point_sphere()));
    Scene antenna = make_point_sphere();
    for (int i = 1; i < 20; ++i) add_framing_box(antenna, {0, i, 0}, {0.001, 0.5, 0.001});
    EXPECT_TRUE(is_framed_whole(antenna));
    add_framing_box(antenna, {0, 500, 0}, glm::dvec3{0.01});
    EXPECT_EQ(compute_framing_bounds(antenna).high.y, 19.5);

    Scene ground = make_point_sphere();
    add_object(ground, "",
               {.positions = {{-1e3, -9, -1e3}, {-1e3, -9, 1e3}, {1e3, -9, 1e3}, {1e3, -9, -1e3}},
                .triangles = {{0, 1, 2}, {0, 2, 3}}},
               0);
    EXPECT_TRUE(is_framed_whole(ground));
    Scene pair = make_point_sphere();
    add_framing_box(pair, {50, 0, 0}, glm::dvec3{1});
    EXPECT_TRUE(is_framed_whole(pair));
}

TEST(FramingBounds, IgnoreOnlyLargeInwardSingleSidedDome) {
    const auto is_shell_framed = [](double half_size, bool cull_back_faces) {
        Scene scene = make_point_sphere();
        add_framing_box(scene, {0, 0, 0}, glm::dvec3{half_size}, cull_back_faces);
        return is_framed_whole(scene);
    };
    EXPECT_FALSE(is_shell_framed(-50, true));
    EXPECT_TRUE(is_shell_framed(50, true));
    EXPECT_TRUE(is_shell_framed(-50, false));
    EXPECT_TRUE(is_shell_framed(-2, true));
}

TEST(FramingBounds, DefaultCameraFollowsTheFieldOfView) {
    Scene scene;
    add_framing_box(scene, {0, 0, 0}, {1, 1, 0});
    for (const float degrees : {10.0f, 40.0f, 60.0f}) {
        const Camera camera = make_default_camera(scene, 1, degrees);
        EXPECT_EQ(camera.fov_y_degrees, degrees);
        EXPECT_NEAR(camera.eye.z * std::tan(glm::radians(0.5 * degrees)), 1.08, 1e-6);
    }
}

}  // namespace
}  // namespace clview::detail
