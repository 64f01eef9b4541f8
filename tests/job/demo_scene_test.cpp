// Stored films, checkpoints and views of the demo scene depend on every value that assets/demo.glb loads to.
#include "io/model/model.h"
#include "job/job_support.h"
#include "job/scene_hash.h"

namespace clview::detail {
namespace {

TEST(DemoScene, HashIsPinned) {
    EXPECT_EQ(SceneHasher{}.hash_scene(load_model({}).scene), "6ec00abf63f329d6c3adcc6435c6d16b");
}

TEST(DemoScene, NamesAndCameraArePinned) {
    const Model model = load_model({});
    const std::vector<std::string> names{"backdrop", "plinth",        "gold",         "red glaze", "glass", "column",
                                         "chrome",   "frosted glass", "yellow paint", "copper",    "lamp"};
    EXPECT_EQ(get_names(model.scene.instances), names);
    EXPECT_EQ(get_names(model.scene.materials), names);
    ASSERT_EQ(get_names(model.scene.cameras), std::vector<std::string>{"demo"});
    EXPECT_EQ(model.scene.cameras[0].camera,
              (Camera{.eye = {0.5, 1.9, 6.3}, .target = {0, 0.66, 0}, .fov_y_degrees = 28}));
    EXPECT_THAT(model.files, testing::IsEmpty());
}

TEST(DemoScene, AssetLoadsAsAnOrdinaryFile) {
    const Model model = load_model({get_source_directory() / "assets/demo.glb"});
    EXPECT_EQ(SceneHasher{}.hash_scene(model.scene), SceneHasher{}.hash_scene(load_model({}).scene));
    EXPECT_THAT(model.warnings, testing::IsEmpty());
    EXPECT_THAT(model.film_1_differences, testing::IsEmpty());
}

// Files that earlier builds wrote for the demo scene. The films are shards 1/2 (format 1) and 2/2 (format 2).
class StoredDemoFiles : public testing::Test {
    void SetUp() override {
        fs::copy(get_source_directory() / "tests/job/released/demo", get_scratch_directory(),
                 fs::copy_options::recursive);
    }
};

const Arguments small_demo_render{"render", "--size", "12x8", "--reference"};

TEST_F(StoredDemoFiles, FilmsMergeWithNewShards) {
    for (const auto& [stored, shard] : {std::pair{"format-1.film", "2/2"}, {"format-2.film", "1/2"}}) {
        expect_success(small_demo_render + Arguments{"--samples", "16", "--shard", shard, "-o", "new.film"});
        EXPECT_THAT(expect_success({"merge", stored, "new.film", "--reference", "-o", "merged.exr"}),
                    HasSubstr("16 samples"));
        fs::remove(get_scratch_directory() / "new.film");
    }
}

TEST_F(StoredDemoFiles, CheckpointResumes) {
    EXPECT_THAT(
        expect_success(small_demo_render + Arguments{"--samples", "1000000", "--time", "0.001", "-o", "long.exr"}),
        HasSubstr("Resuming"));
}

TEST_F(StoredDemoFiles, ViewRendersTheDefaultCamera) {
    expect_success({"render", "view.png", "-o", "opened.png"});
    expect_success(small_demo_render + Arguments{"--samples", "4", "-o", "expected.png"});
    EXPECT_EQ(read_byte_image(get_scratch_directory() / "opened.png").pixels,
              read_byte_image(get_scratch_directory() / "expected.png").pixels);
}

}  // namespace
}  // namespace clview::detail
