// Which surfaces a ray hits.
#include "render/test_model.h"

namespace clview::detail {
namespace {

constexpr glm::vec3 red{0.5F, 0, 0}, green{0, 0.5F, 0}, x_axis{1, 0, 0}, y_axis{0, 1, 0};

class Visibility : public testing::TestWithParam<std::string> {
protected:
    // From (0, 0, `eye_z`) under uniform light, so that an open surface shows its albedo.
    static glm::vec4 render_center(const TestModel& model, const std::string& eye_z, Arguments options = {}) {
        options.insert(options.begin(), {"--kernel", GetParam(), "--reference", "--env", "1", "--eye", "0,0," + eye_z,
                                         "--target", "0,0,0"});
        return compute_mean(render_linear(model.save(), options));
    }
};

INSTANTIATE_TEST_SUITE_P(Schedules, Visibility, testing::Values("megakernel", "wavefront"));

TEST_P(Visibility, CameraRaysSkipOnlySingleSidedBackFaces) {
    for (const bool double_sided : {false, true}) {
        nlohmann::json material = make_diffuse_material(green);
        material["doubleSided"] = double_sided;
        TestModel model;
        model.add_quad({}, x_axis, y_axis, material);
        EXPECT_EQ(render_center(model, "3").r, 0);
        EXPECT_NEAR(render_center(model, "-3").r, double_sided ? 0 : 1, 1e-4);
        EXPECT_EQ(render_center(model, "-3", {"--set", "scene.cull_back_faces=off"}).r, 0);
    }
}

TEST_P(Visibility, CoincidentFacesResolveToFrontFace) {
    TestModel model;
    for (const float side : {1.0F, -1.0F}) {
        nlohmann::json material = make_diffuse_material(side > 0 ? green : red);
        material["doubleSided"] = true;
        model.add_quad({0.1F, 0.2F, 0}, side * glm::vec3{1, 0, 0.3F}, {0, 1, 0.2F}, material);
    }
    const glm::vec4 front = render_center(model, "3"), back = render_center(model, "-3");
    EXPECT_EQ(front.r, 0);
    EXPECT_NEAR(front.g, 0.5, 0.03);
    EXPECT_EQ(back.g, 0);
    EXPECT_NEAR(back.r, 0.5, 0.03);
}

TEST_P(Visibility, OutlineHullCastsNoShadow) {
    TestModel model;
    model.add_box({}, glm::vec3{0.5F}, make_diffuse_material(green));
    model.add_box({}, glm::vec3{0.54F}, make_diffuse_material(glm::vec3{0}), Facing::inward);
    EXPECT_NEAR(render_center(model, "3").g, 0.5, 0.03);
}

TEST_P(Visibility, MultiMeshSkyDomeCastsNoShadow) {
    TestModel model;
    model.add_box({}, glm::vec3{0.5F}, make_diffuse_material(green));
    const glm::mat3 axes{50};
    for (int axis = 0; axis < 3; ++axis)
        for (const float side : {-1.0F, 1.0F})
            if (axis != 1 || side > 0)
                model.add_quad(side * axes[axis], -side * axes[(axis + 1) % 3], axes[(axis + 2) % 3],
                               make_diffuse_material(red));
    EXPECT_NEAR(render_center(model, "3").g, 0.5, 0.03);
}

TEST(Shells, DomeOnGroundPlaneCastsNoShadow) {
    TestModel model;
    model.add_box({0, 0.5F, 0}, glm::vec3{0.5F}, make_diffuse_material(green));
    model.add_quad({}, {0, 0, 80}, {80, 0, 0}, make_diffuse_material(glm::vec3{0.5F}));
    model.add_box({0, 20, 0}, {50, 21, 50}, make_diffuse_material(red), Facing::inward);
    const Arguments view{"--reference", "--env", "1", "--eye", "0,0.5,3", "--target", "0,0.5,0"};
    EXPECT_GT(compute_mean(render_linear(model.save(), view)).g, 0.3);
}

TEST_P(Visibility, EmitterLitRoomBlocksEnvironment) {
    TestModel model;
    model.add_box({}, glm::vec3{4}, make_diffuse_material(glm::vec3{0.5F}), Facing::inward);
    model.add_quad({0, 3.9F, 0}, x_axis, {0, 0, 1}, make_emissive_material(20));
    const Arguments sampling{"--set", "trace.learn=off", "--samples", "256"};
    Arguments dark = sampling, bright = sampling;
    dark.insert(dark.end(), {"--env", "none"});
    bright.insert(bright.end(), {"--env", "100"});
    const float expected = render_center(model, "3", dark).g;
    EXPECT_NEAR(render_center(model, "3", bright).g, expected, 0.15 * expected);
}

TEST(Shells, RoomWithWindowIsNotAnEnclosure) {
    TestModel model;
    const nlohmann::json wall = make_diffuse_material(glm::vec3{0.5F});
    const glm::mat3 axes{4};
    for (int axis = 0; axis < 3; ++axis) {
        for (const float side : {-1.0F, 1.0F}) {
            const bool has_window = axis == 0 && side > 0;  // the top quarter is open
            model.add_quad(side * axes[axis] - (has_window ? y_axis : glm::vec3{0}),
                           -side * axes[(axis + 1) % 3] * (has_window ? 0.75F : 1), axes[(axis + 2) % 3], wall);
        }
    }
    const FloatImage image =
        render_linear(model.save(), {"--reference", "--env", "1", "--eye", "0,0,3", "--target", "0,0,0"});
    EXPECT_GT(compute_mean(image, 16, 16, 12).g, 0.01);
    EXPECT_LT(compute_mean(image, 16, 16, 12).g, 0.1);
}

TEST(NearPlane, ClipsGeometryAndPreservesDepth) {
    TestModel model;
    model.add_quad({0, 0, 2.5F}, x_axis, y_axis, make_diffuse_material(red));
    model.add_quad({}, x_axis, y_axis, make_diffuse_material(green));
    model.add_camera({0, 0, 3}, 1);
    const glm::vec4 albedo = compute_mean(render_linear(model.save(), {"--set", "trace.view=albedo"}));
    EXPECT_EQ(albedo.r, 0);
    EXPECT_NEAR(albedo.g, 0.5, 1e-4);
    const Arguments depth{"--set", "trace.view=depth", "--set", "object.0.visible=off"};
    Arguments unclipped = depth;
    unclipped.insert(unclipped.end(), {"--set", "camera.near=0"});
    EXPECT_NEAR(compute_mean(render_linear(model.save(), depth)).g,
                compute_mean(render_linear(model.save(), unclipped)).g, 1e-5);
}

TEST(Precision, LargeGroundPlanePreservesContactShadow) {
    const auto render_on_ground = [](float half_side, glm::vec3 position) {
        TestModel model;
        model.add_box(position + glm::vec3{0, 0.06F, 0}, glm::vec3{0.05F}, make_diffuse_material(green));
        model.add_quad({}, {0, 0, half_side}, {half_side, 0, 0}, make_diffuse_material(glm::vec3{0.7F}));
        const auto format_point = [&](glm::vec3 offset) {
            return std::to_string(position.x + offset.x) + "," + std::to_string(offset.y) + "," +
                   std::to_string(position.z + offset.z);
        };
        return render_linear(model.save(), {"--reference", "--env", "1", "--samples", "256", "--eye",
                                            format_point({0, 0.1F, 0.3F}), "--target", format_point({0, 0, 0})});
    };
    const FloatImage expected = render_on_ground(10, {});
    ASSERT_LT(compute_mean(expected, 16, 17, 1).r, 0.45) << "the shadow";
    for (const glm::vec3 position : {glm::vec3{0}, glm::vec3{700, 0, -300}}) {
        const FloatImage image = render_on_ground(1e5F, position);
        for (int y = 15; y < 31; y += 2)
            EXPECT_NEAR(compute_mean(image, 16, y, 1).r, compute_mean(expected, 16, y, 1).r, 0.02) << y;
    }
}

}  // namespace
}  // namespace clview::detail
