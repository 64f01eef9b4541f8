#include "job/scene_hash.h"

#include <functional>
#include <set>

#include <gtest/gtest.h>

namespace clview::detail {
namespace {

Mesh make_hashed_mesh() { return {.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}}; }

Scene make_hashed_scene() {
    Mesh mesh = make_hashed_mesh();
    mesh.uvs[0] = {{0, 0}, {1, 0}, {0, 1}};
    return {.meshes = {std::make_shared<const Mesh>(std::move(mesh))},
            .images = {std::make_shared<const ByteImage>(Size{2, 1}, glm::u8vec4{1, 2, 3, 4})},
            .materials = {{.base_color_map = {.image = 0, .wrap_u = Wrap::mirror}, .roughness = 0.25F}, {}},
            .instances = {{.name = "a", .material = 1, .world_from_object = y_up_from_z_up}, {.name = "b"}},
            .lights = {{.kind = PunctualLight::Kind::spot, .position = {1, 2, 3}, .range = 4}}};
}

struct AnyField {
    template <typename Field>
    operator Field() const {  // NOLINT(google-explicit-constructor)
        return {};
    }
};

template <typename Struct, typename... Fields>
constexpr size_t count_fields() {
    if constexpr (requires { Struct{Fields{}..., AnyField{}}; })
        return count_fields<Struct, Fields..., AnyField>();
    else
        return sizeof...(Fields);
}

// A change of this value invalidates every stored film and checkpoint, and needs a new film format.
TEST(SceneHash, IsPinned) {
    EXPECT_EQ(SceneHasher{}.hash_scene(make_hashed_scene()), "db0a3253b39953ce76db31dc165578cb");
}

// After adding a field, add it to scene_hash.cpp if samples depend on it, and then update its count here.
TEST(SceneHash, CoversEveryField) {
    EXPECT_EQ(count_fields<Scene>(), 6);
    EXPECT_EQ(count_fields<Mesh>(), 8);
    EXPECT_EQ(count_fields<Instance>(), 4);
    EXPECT_EQ(count_fields<PunctualLight>(), 7);
    EXPECT_EQ(count_fields<TextureRef>(), 6);
    EXPECT_EQ(count_fields<Material>(), 46);
}

TEST(SceneHash, ChangesWithEachFieldThatAffectsSamples) {
    std::vector<std::function<void(Scene&)>> changes{
        [](Scene&) {},
        [](Scene& scene) { scene.materials[0].cull_back_faces = true; },
        [](Scene& scene) { scene.materials[0].unlit = true; },
        [](Scene& scene) { scene.materials[1].unlit = true; },
        [](Scene& scene) { scene.materials[0].base_color_map.nearest = true; },
        [](Scene& scene) { scene.instances[1].world_from_object[3].x = 1e-9; },
        [](Scene& scene) { scene.instances.pop_back(); },
        [](Scene& scene) { scene.lights[0].range = 0; },
        [](Scene& scene) { scene.meshes[0] = std::make_shared<const Mesh>(make_hashed_mesh()); },
        [](Scene& scene) { scene.images[0] = std::make_shared<const ByteImage>(Size{1, 2}, glm::u8vec4{1, 2, 3, 4}); }};
    for (const auto map : material_maps)
        changes.emplace_back([map](Scene& scene) { (scene.materials[1].*map).image = 0; });
    SceneHasher hasher;
    std::set<std::string> hashes;
    for (const auto& change : changes) {
        Scene scene = make_hashed_scene();
        change(scene);
        hashes.insert(hasher.hash_scene(scene));
    }
    EXPECT_EQ(hashes.size(), changes.size());
}

TEST(SceneHash, IgnoresNamesAndCameras) {
    Scene scene = make_hashed_scene();
    scene.instances[0].name = scene.materials[0].name = "renamed";
    scene.cameras.emplace_back();
    EXPECT_EQ(SceneHasher{}.hash_scene(scene), SceneHasher{}.hash_scene(make_hashed_scene()));
}

}  // namespace
}  // namespace clview::detail
