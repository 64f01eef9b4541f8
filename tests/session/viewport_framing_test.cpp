#include "session/viewport_framing.h"

#include <gtest/gtest.h>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

namespace clview::detail {
namespace {

constexpr int default_panel_edge = 356;

// The lowest and highest x coordinate in pixels of the corners of `bounds`.
glm::dvec2 project_columns(const Bounds& bounds, const Camera& camera, Size size) {
    const glm::dmat4 clip_from_world =
        glm::perspective<double>(glm::radians(camera.fov_y_degrees), 1.0 * size.width / size.height, 0.1, 10) *
        glm::lookAt(camera.eye, camera.target, camera.up);
    glm::dvec2 range{1e9, -1e9};
    for (int corner = 0; corner < 8; ++corner) {
        const glm::dvec4 clip =
            clip_from_world *
            glm::dvec4{glm::mix(bounds.low, bounds.high, glm::bvec3(corner & 1, corner & 2, corner & 4)), 1};
        EXPECT_LT(std::abs(clip.y), clip.w);
        const double x = (clip.x / clip.w + 1) * size.width / 2;
        range = {std::min(range[0], x), std::max(range[1], x)};
    }
    return range;
}

TEST(ViewportFraming, FitsUncoveredRegionAtAnyWidthAndFieldOfView) {
    for (const glm::dvec3 extent : {glm::dvec3{1, 1, 1}, {9, 1, 1}, {1, 9, 1}, {1, 1, 9}})
        for (const int width : {400, 640, 1280, 3440})
            for (const float fov : {5.0f, 40.0f, 120.0f}) {
                const Bounds bounds{{3, 4, 5}, glm::dvec3{3, 4, 5} + extent};
                const FramingViewport viewport{{width, 800}, default_panel_edge};
                const Camera camera =
                    frame_in_viewport(bounds, {.eye = {0.55, 0.35, 1}, .fov_y_degrees = fov}, viewport).camera;
                const glm::dvec2 columns = project_columns(bounds, camera, viewport.size);
                EXPECT_GT(columns[0], default_panel_edge) << width << " pixels, fov " << fov;
                EXPECT_LT(columns[1], width) << width << " pixels, fov " << fov;
            }
}

TEST(ViewportFraming, DegenerateUpVectorCentresModel) {
    const Camera camera{.up = {0, 0, -1}};
    const FramedCamera framed = frame_in_viewport({{-1, -1, 0}, {1, 1, 0}}, camera, {{800, 600}, default_panel_edge});
    EXPECT_EQ(framed.camera.target, glm::dvec3{0});
    EXPECT_GT(framed.camera.eye.z, 1);
}

}  // namespace
}  // namespace clview::detail
