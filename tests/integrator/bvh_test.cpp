#include <algorithm>
#include <future>
#include <random>

#include <gtest/gtest.h>

#include "core/cancellation.h"
#include "support/device.h"
#include "test_scenes.h"

namespace clview::detail {
namespace {

struct TestRay {
    glm::vec4 origin;  // w is the shadow ray's t_max
    glm::vec4 direction;
};

struct TestHit {
    float distance;
    u32 triangle;
    u32 occluded;
    u32 unused;
};

class BvhTraversal : public testing::TestWithParam<std::tuple<BvhLayout, BvhQuality>> {
protected:
    static std::vector<TestHit> cast_rays(const Mesh& mesh, const std::vector<TestRay>& rays) {
        const auto [layout, quality] = GetParam();
        const Program program = build_probe_program(R"(
            #include "accel/traverse.h"
            kernel void cast_rays(SCENE_PARAMETERS, global const float8* rays, global uint4* hits, u32 count) {
                const u32 i = get_global_id(0);
                if (i >= count) return;
                const SceneView scene = SCENE_VIEW;
                const Ray ray = {rays[i].s012, rays[i].s456};
                const Hit hit = intersect_closest(&scene, ray);
                hits[i] = (uint4)(as_uint(hit.distance), hit.triangle, is_occluded(&scene, ray, rays[i].s3), 0);
            })",
                                                    layout);
        Scene scene;
        add_object(scene, "", mesh, add_material(scene, make_lambert(1)));
        const TraceJob job = make_job(scene, {}, {layout, quality});
        const Buffer<TestHit> hits{get_test_context(), "test", rays.size()};
        SceneKernel<Buffer<TestRay>, Buffer<TestHit>, u32> kernel{get_test_context(), program, "cast_rays", "test"};
        kernel.launch(rays.size(), 64, {job.scene, job.environment, {}, make_trace_frame(job)},
                      {get_test_context(), "test", rays}, hits, static_cast<u32>(rays.size()));
        return hits.read();
    }

    glm::vec3 sample_point() {
        std::uniform_real_distribution<float> coordinate{-1, 1};
        return {coordinate(random_), coordinate(random_), coordinate(random_)};
    }

private:
    std::mt19937 random_{7};
};

// Moeller and Trumbore's test against every triangle, in double precision.
TestHit intersect_brute_force(const Mesh& mesh, const TestRay& ray) {
    TestHit nearest{INFINITY, NO_TRIANGLE};
    const glm::dvec3 direction{ray.direction};
    for (u32 i = 0; i < mesh.triangles.size(); ++i) {
        const glm::dvec3 a = mesh.positions[mesh.triangles[i].x];
        const glm::dvec3 e1 = glm::dvec3{mesh.positions[mesh.triangles[i].y]} - a,
                         e2 = glm::dvec3{mesh.positions[mesh.triangles[i].z]} - a;
        const glm::dvec3 s = glm::dvec3{ray.origin} - a, p = glm::cross(direction, e2), q = glm::cross(s, e1);
        const glm::dvec3 uvt = glm::dvec3{glm::dot(s, p), glm::dot(direction, q), glm::dot(e2, q)} / glm::dot(e1, p);
        if (uvt.x >= 0 && uvt.y >= 0 && uvt.x + uvt.y <= 1 && uvt.z > 0 && uvt.z < nearest.distance)
            nearest = {static_cast<float>(uvt.z), i, uvt.z < ray.origin.w ? 1U : 0U};
    }
    return nearest;
}

TEST_P(BvhTraversal, MatchesBruteForce) {
    Mesh soup;
    for (u32 i = 0; i < 3000; ++i) {
        const glm::vec3 vertex = sample_point();
        const float length = i % 20 == 0 ? 1.5F : 0.1F;  // long slivers provoke spatial splits
        soup.positions.insert(soup.positions.end(),
                              {vertex, vertex + length * sample_point(), vertex + 0.1F * sample_point()});
        soup.triangles.emplace_back(3 * i, 3 * i + 1, 3 * i + 2);
    }
    soup.positions[30].x = NAN;
    std::vector<TestRay> rays;
    for (int i = 0; i < 3000; ++i) {
        glm::vec3 direction = sample_point();
        if (i % 4 == 0) direction[i % 3] = 0;
        if (i % 8 == 0) direction[(i + 1) % 3] = -0.0F;
        rays.push_back({{1.2F * sample_point(), 0.4F}, {glm::normalize(direction), 0}});
    }
    const std::vector<TestHit> hits = cast_rays(soup, rays);
    int hit_count = 0;
    for (size_t i = 0; i < rays.size(); ++i) {
        const TestHit expected = intersect_brute_force(soup, rays[i]);
        ASSERT_EQ(hits[i].triangle, expected.triangle) << "ray " << i;
        ASSERT_EQ(hits[i].occluded, expected.occluded) << "ray " << i;
        if (expected.triangle == NO_TRIANGLE) continue;
        ASSERT_NEAR(hits[i].distance, expected.distance, 1e-4) << "ray " << i;
        ++hit_count;
    }
    EXPECT_GT(hit_count, 1000);
}

TEST_P(BvhTraversal, IsWatertightAtEveryScale) {
    for (const float scale : {1e-6F, 1.0F, 1e6F}) {
        const Mesh mesh = make_sphere(scale, 24);
        std::vector<TestRay> rays;
        for (const glm::uvec3& indices : mesh.triangles) {
            for (int i = 0; i < 12; ++i) {
                const glm::vec3 from = i < 3 ? glm::vec3{0} : 0.5F * scale * sample_point();
                const glm::vec3 to = glm::mix(mesh.positions[indices[i % 3]], mesh.positions[indices[(i + 1) % 3]],
                                              i < 6 ? 0 : std::abs(sample_point().x));
                rays.push_back({{from, 4 * scale}, {glm::normalize(to - from), 0}});
            }
        }
        const auto leaks = std::ranges::count_if(
            cast_rays(mesh, rays), [](const TestHit& hit) { return hit.triangle == NO_TRIANGLE || hit.occluded == 0; });
        EXPECT_EQ(leaks, 0) << "at scale " << scale;
    }
}

TEST_P(BvhTraversal, SliverDoesNotSelfIntersect) {
    const Mesh sliver{.positions = {{-60, -50, -40}, {60, 50, 40}, {60, 50.1F, 39.9F}}, .triangles = {{0, 1, 2}}};
    const glm::dvec3 a = sliver.positions[0], b = sliver.positions[1], c = sliver.positions[2];
    const glm::dvec3 normal = glm::normalize(glm::cross(b - a, c - a));
    std::vector<TestRay> rays;
    for (int i = 0; i < 2000; ++i) {
        const glm::dvec3 u = glm::abs(sample_point()), perturbation = sample_point();
        const glm::dvec3 offset_origin =
            glm::mix(a, glm::mix(b, c, u.x), u.y) + 60 * 0x1p-20 * normal;  // as in spawn_ray()
        rays.push_back({{offset_origin, 1}, {glm::normalize(normal + 0.5 * perturbation), 0}});
    }
    EXPECT_EQ(std::ranges::count(cast_rays(sliver, rays), NO_TRIANGLE, &TestHit::triangle), 2000);
}

TEST_P(BvhTraversal, TieGoesToLowestTriangleIndex) {
    Mesh mesh = make_quad({-1, -1, 0}, {2, 0, 0}, {0, 2, 0});
    mesh.triangles.assign(5000, mesh.triangles.front());
    EXPECT_EQ(cast_rays(mesh, {{{0.5, -0.5, 1, 2}, {0, 0, -1, 0}}}).front().triangle, 0);
}

TEST(BvhBuild, PausedBuildDoesNotBlockOtherBuilds) {
    Scene scene;
    add_object(scene, "", make_sphere(1, 48), add_material(scene, make_lambert(1)));
    const auto count_nodes = [&](const PauseToken* pause_token) {
        const PackedScene packed = pack_scene(scene, {BvhLayout::simd, BvhQuality::best, pause_token});
        return std::get<SimdBvh>(packed.geometry->bvh).nodes.size();
    };
    PauseToken pause_token;
    pause_token.set_running(false);
    std::future<size_t> paused_build = std::async(std::launch::async, count_nodes, &pause_token);
    size_t expected_node_count = 0;
    for (int build = 0; build < 4; ++build) expected_node_count = count_nodes(nullptr);
    EXPECT_EQ(paused_build.wait_for(std::chrono::seconds{0}), std::future_status::timeout);
    pause_token.set_running(true);
    EXPECT_EQ(paused_build.get(), expected_node_count);
}

TEST(BvhBuild, CancellationAffectsOnlyItsOwnBuild) {
    Scene scene;
    add_object(scene, "", make_sphere(1, 48), add_material(scene, make_lambert(1)));
    for (const BvhQuality quality : {BvhQuality::quick, BvhQuality::best}) {
        {
            std::stop_source stop;
            stop.request_stop();
            const CancellationScope scope{stop.get_token()};
            EXPECT_THROW(pack_scene(scene, {BvhLayout::simd, quality}), CancelledError);
        }
        EXPECT_GT(std::get<SimdBvh>(pack_scene(scene, {BvhLayout::simd, quality}).geometry->bvh).nodes.size(), 1U);
    }
}

TEST_P(BvhTraversal, EmptySceneHasNoHits) {
    EXPECT_EQ(cast_rays({}, {{{0.5, 0.5, 0.5, 1}, {0, 0, 1, 0}}}).front().triangle, NO_TRIANGLE);
}

INSTANTIATE_TEST_SUITE_P(Layouts, BvhTraversal,
                         testing::Combine(testing::Values(BvhLayout::compact, BvhLayout::simd),
                                          testing::Values(BvhQuality::quick, BvhQuality::best)));

}  // namespace
}  // namespace clview::detail
