#include <fstream>

#include <gmock/gmock.h>

#include "api/scenes.h"

namespace clview::api_test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// Runs each test in an empty directory, which is also its configuration and state directory.
class Files : public testing::Test {
protected:
    void SetUp() override {
        const fs::path directory =
            fs::path{CLVIEW_SCRATCH_DIR} / testing::UnitTest::GetInstance()->current_test_info()->name();
        fs::remove_all(directory);
        fs::create_directories(directory);
        fs::current_path(directory);
        for (const char* name : {"XDG_CONFIG_HOME", "XDG_STATE_HOME"}) setenv(name, directory.c_str(), 1);
        std::ofstream{"quad.mtl"} << "newmtl paint\nKd 0.5 0.25 0\nKs 0 0 0\n";
        std::ofstream{"quad.obj"}
            << "mtllib quad.mtl\nusemtl paint\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
    }

    static std::string read_bytes(const fs::path& path) {
        std::ifstream file{path, std::ios::binary};
        return {std::istreambuf_iterator<char>{file}, {}};
    }

    static std::vector<std::string> list_files() {
        std::vector<std::string> names;
        for (const fs::path& path : fs::directory_iterator{"."}) names.push_back(path.filename());
        return names;
    }
};

TEST_F(Files, LoadReadsTheModelOnce) {
    Scene scene = Scene::load("quad.obj");
    fs::remove("quad.obj");
    scene.set_environment("1,1,1");
    Mesh hidden = make_quad(scene.add_material({.specular = 0}));
    hidden.world_from_object[11] = -3;
    scene.add_mesh(hidden);
    EXPECT_EQ(scene.get_triangle_count(), 4);
    EXPECT_EQ(scene.get_bounds().min, (Vector3{-1, -1, -3}));
    EXPECT_NEAR(compute_center_mean(Renderer{}.render(scene, make_settings()).color, 1), 0.25, 0.01);
    EXPECT_THAT([] { Scene::load("quad.obj"); }, testing::ThrowsMessage<Error>(HasSubstr("quad.obj")));
}

TEST_F(Files, RendererKeepsTheEnvironmentMapUntilItsFileIsModified) {
    save_image("environment.exr", Image{2, 1, 3, {0, 0, 2, 0, 0, 2}});
    Scene scene = make_quad_scene();
    scene.set_environment("environment.exr");
    Renderer renderer;
    EXPECT_NEAR(renderer.render(scene, make_settings()).color.at(1, 1, 2), 2, 1e-3);

    const fs::file_time_type time = fs::last_write_time("environment.exr");
    save_image("environment.exr", Image{2, 1, 3, {0, 0, 3, 0, 0, 3}});
    fs::last_write_time("environment.exr", time);
    EXPECT_NEAR(renderer.render(scene, {.eye = {0, 0, 9}}, make_settings()).color.at(1, 1, 2), 2, 1e-3);
    fs::last_write_time("environment.exr", time + std::chrono::seconds{1});
    EXPECT_NEAR(renderer.render(scene, make_settings()).color.at(1, 1, 2), 3, 1e-3);
}

TEST_F(Files, AssimpFormatsLoadWithoutHooksInMain) {
    std::ofstream{"triangle.off"} << "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
    EXPECT_EQ(Scene::load("triangle.off").get_triangle_count(), 1);
}

TEST_F(Files, RenderingWritesNoConfigurationAndPrintsNothing) {
    std::string log;
    std::vector<std::string> opened_paths;
    const Settings settings = make_settings().set("object.absent.scale", "2");
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    Renderer{}.render_to_files({Scene::open({"quad.obj"}), settings, {.output = "quad.png"}});
    Renderer{{.log = [&](const std::string& message) { log += message; },
              .on_files_opened = [&](const std::vector<std::string>& paths) { opened_paths = paths; }}}
        .render(Scene::open({"quad.obj"}), settings);
    EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
    EXPECT_THAT(log, HasSubstr("object.absent.scale"));
    EXPECT_THAT(opened_paths, testing::ElementsAre(fs::absolute("quad.obj").string()));
    EXPECT_THAT(list_files(), testing::UnorderedElementsAre("quad.obj", "quad.mtl", "quad.png"));
    EXPECT_THAT(read_bytes("quad.png"), HasSubstr("clview_view"));
}

// The PNG of an in-memory scene has no embedded view, since no view can reproduce it.
TEST_F(Files, SavedImagesEqualThoseOfAFileJob) {
    const Scene scene = make_quad_scene();
    const Settings settings = make_settings().set_aovs(true).set("env.backdrop", "transparent");
    Renderer renderer;
    const RenderResult result = renderer.render(scene, settings);
    save_image("saved.exr", result.color, result.aovs);
    save_image("saved.png", result.display);
    save_image("saved.jpg", result.display);
    for (const std::string extension : {".exr", ".png", ".jpg"}) {
        ASSERT_TRUE(renderer.render_to_files({scene, settings, {.output = "job" + extension}}));
        EXPECT_TRUE(read_bytes("saved" + extension) == read_bytes("job" + extension)) << extension;
    }
}

TEST_F(Files, StoppedFileJobKeepsACheckpoint) {
    std::stop_source stop;
    const FileJob job{make_quad_scene(), make_settings().set_samples(1 << 24), {.output = "long.exr"}};
    EXPECT_FALSE(job.runs_user_kernel());
    EXPECT_FALSE(Renderer{}.render_to_files(
        job, {.on_progress = [&](double) { stop.request_stop(); }, .stop_token = stop.get_token()}));
    EXPECT_TRUE(fs::exists("long.exr.checkpoint"));
}

TEST_F(Files, LoadRejectsAnEnvironmentMap) {
    save_image("environment.exr", Image{2, 1, 3, {0, 0, 2, 0, 0, 2}});
    EXPECT_THAT([] { Scene::load("environment.exr"); },
                testing::ThrowsMessage<UsageError>(HasSubstr("neither a model")));
}

TEST_F(Files, RelativeFileJobRejectsAnotherWorkingDirectory) {
    const FileJob job{make_quad_scene(), make_settings(), {.output = "quad.png"}};
    fs::create_directory("other");
    fs::current_path("other");
    EXPECT_THAT([&] { Renderer{}.render_to_files(job); },
                testing::ThrowsMessage<UsageError>(HasSubstr("working directory")));
    EXPECT_FALSE(fs::exists("quad.png"));
}

TEST_F(Files, RendersAUserKernelToMemory) {
    std::ofstream{"fill.cl"} << R"(kernel void fill(global float4* out, int2 size, float level) {
        out[get_global_id(1) * size.x + get_global_id(0)] = (float4)(level, 0, 0, 1);
    })";
    const Settings settings = Settings{}.set_size(8, 8).set_samples(1).set("level", "0.25");
    EXPECT_EQ(Renderer{}.render(Scene::open({"fill.cl"}), settings).color.at(3, 3), 0.25F);
}

}  // namespace
}  // namespace clview::api_test
