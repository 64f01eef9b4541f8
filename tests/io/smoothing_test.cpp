// The normals and the up axis of STL files.
#include <numbers>

#include <fmt/core.h>

#include "io/models.h"

namespace clview::detail {
namespace {

// Extrudes a counter-clockwise convex outline from z = 0 to z = 10, with caps.
std::string make_prism_stl(const std::vector<glm::dvec2>& outline) {
    std::string text = "solid\n";
    const auto add_triangle = [&](std::initializer_list<glm::dvec3> vertices) {
        for (const glm::dvec3 vertex : vertices) text += fmt::format("vertex {} {} {}\n", vertex.x, vertex.y, vertex.z);
    };
    for (size_t i = 0; i + 1 < outline.size(); ++i) {
        const glm::dvec2 a = outline[i];
        const glm::dvec2 b = outline[i + 1];
        add_triangle({{a, 0}, {b, 0}, {b, 10}});
        add_triangle({{a, 0}, {b, 10}, {a, 10}});
        add_triangle({{a, 10}, {b, 10}, {0, 0, 10}});
        add_triangle({{b, 0}, {a, 0}, {0, 0, 0}});
    }
    return text + "endsolid\n";
}

// The last point of a full circle equals the first only up to rounding.
std::vector<glm::dvec2> make_arc(glm::dvec2 center, double degrees, int segment_count) {
    std::vector<glm::dvec2> points;
    for (int i = 0; i <= segment_count; ++i) {
        const double radians = degrees * std::numbers::pi / 180 * i / segment_count;
        points.push_back(center + glm::dvec2{std::cos(radians), std::sin(radians)});
    }
    return points;
}

TEST(StlSmoothing, CylinderHasRadialNormalsAndFlatCaps) {
    const Model model = load_model_from_bytes("a.stl", make_prism_stl(make_arc({0, 0}, 360, 24)));
    const Mesh& mesh = *model.scene.meshes.at(0);
    ASSERT_EQ(mesh.normals.size(), mesh.positions.size());
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
        const glm::vec3 position = mesh.positions[i];
        const bool is_cap = i % 12 >= 6;
        EXPECT_THAT(mesh.normals[i], IsCloseTo(is_cap ? glm::vec3(0, 0, position.z > 0 ? 1 : -1)
                                                      : glm::vec3(position.x, position.y, 0)));
    }
    EXPECT_THAT(model.film_1_differences, Contains("smoothed STL normals"));
}

TEST(StlSmoothing, FilletDoesNotBendFlatFaces) {
    std::vector<glm::dvec2> outline{{3, -3}};
    outline.append_range(make_arc({2, 2}, 90, 6));
    outline.append_range(std::array<glm::dvec2, 3>{{{-3, 3}, {-3, -3}, {3, -3}}});
    const Mesh mesh = *load_model_from_bytes("a.stl", make_prism_stl(outline)).scene.meshes.at(0);
    for (size_t i = 0; i < 6; ++i) EXPECT_THAT(mesh.normals.at(i), IsCloseTo(glm::vec3(1, 0, 0)));
    EXPECT_THAT(mesh.normals.at(12), IsCloseTo(glm::vec3(1, 0, 0))) << "the fillet starts tangentially";
    EXPECT_THAT(mesh.normals.at(size_t{4} * 12), IsCloseTo(glm::normalize(glm::vec3(1, 1, 0))));
}

TEST(StlSmoothing, EdgesAtOrAboveTheAngleStayHard) {
    const std::string text = make_prism_stl(make_arc({0, 0}, 360, 12));
    EXPECT_THAT(load_model_from_bytes("a.stl", text).scene.meshes.at(0)->normals, IsEmpty());
    EXPECT_THAT(load_model_from_bytes("a.stl", text, {.smooth_angle_degrees = 31}).scene.meshes.at(0)->normals,
                Not(IsEmpty()));
}

TEST(StlSmoothing, OptionsRestoreFlatShadingAndYUp) {
    const Model model = load_model_from_bytes("a.stl", make_prism_stl(make_arc({0, 0}, 360, 24)),
                                              {.format_up_axis = false, .smooth_angle_degrees = 0});
    EXPECT_THAT(model.scene.meshes.at(0)->normals, IsEmpty());
    EXPECT_EQ(compute_world_bounds(model.scene).high.z, 10);
    EXPECT_THAT(model.film_1_differences, IsEmpty());
}

TEST(StlUpAxis, AppliesFileByFile) {
    const Model model =
        load_model({write_test_file("a.stl", "solid\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 0 5\nendsolid"),
                    write_test_file("a.obj", obj_triangle)});
    const std::vector<glm::dvec3> vertices = get_world_vertices(model.scene);
    EXPECT_EQ(vertices.at(2), glm::dvec3(0, 5, 0));
    EXPECT_EQ(vertices.at(5), glm::dvec3(0, 1, 0));
    EXPECT_THAT(model.film_1_differences, ElementsAre("Z-up STL orientation"));
}

}  // namespace
}  // namespace clview::detail
