// Mouse, keyboard and panel input.
#include <gmock/gmock.h>
#include <glm/geometric.hpp>

#include "core/text.h"
#include "io/image/image_file.h"
#include "job/saved_view.h"
#include "settings/settings.h"
#include "support/small_scene.h"
#include "window/test_window.h"
#include "window/virtual_display.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;
using State = TestWindow::State;

// The panel covers the left 360 pixels. One world unit is 150 pixels, and the green card's centre is at (512, 300).
std::vector<std::string> make_panel_arguments(std::vector<std::string> extra_arguments = {}) {
    extra_arguments.insert(extra_arguments.begin(), {"--size", "800x600", "--samples", "1", "--bounces", "1"});
    return make_cards_arguments(extra_arguments);
}

Camera get_camera(const TestWindow& window) {
    return resolve_settings({}, window.read_state()["values"].get<Values>()).camera;
}

Camera wait_for_camera_change(const TestWindow& window, const Camera& before) {
    window.wait_until("the camera to move", [&](const State&) { return get_camera(window) != before; });
    return get_camera(window);
}

TEST(Input, MouseOrbitsPansZoomsPivotsAndFlies) {
    // The camera is off-centre, so that no value equals its default and all appear in the state.
    TestWindow window{
        make_cards_arguments({"--size", "200x200", "--samples", "1", "--target", "0,0.1,0", "--eye", "0,0.1,4"})};
    window.press_keys("Tab");
    window.wait_until_idle();

    Camera before = get_camera(window);
    window.click_at({137, 105}, 2);
    Camera after = wait_for_camera_change(window, before);
    EXPECT_LT(glm::distance(after.target, {0.75, 0, 0}), 0.03) << "the point that was clicked";
    EXPECT_EQ(after.eye, before.eye);

    before = after;
    window.drag_mouse({100, 100}, {130, 100});
    after = wait_for_camera_change(window, before);
    EXPECT_LT(after.eye.x, before.eye.x - 1) << "the scene turns with the mouse";
    EXPECT_EQ(after.target, before.target);
    EXPECT_NEAR(glm::distance(after.eye, after.target), glm::distance(before.eye, before.target), 1e-9);

    before = after;
    window.drag_mouse({100, 100}, {100, 150}, 2);
    after = wait_for_camera_change(window, before);
    EXPECT_NEAR(after.target.y - before.target.y, glm::distance(before.eye, before.target) / 4, 0.01);
    EXPECT_LT(glm::distance(after.eye - before.eye, after.target - before.target), 1e-9);

    before = after;
    run_xdotool({"click", "4"});
    after = wait_for_camera_change(window, before);
    EXPECT_LT(glm::distance(after.eye, after.target), 0.95 * glm::distance(before.eye, before.target));

    before = after;
    window.send_input({"mousedown", "3", "keydown", "w"}, 2);
    wait_for_camera_change(window, before);
    window.send_input({"keyup", "w", "mouseup", "3"}, 2);
    after = get_camera(window);
    EXPECT_NEAR(glm::dot(glm::normalize(after.eye - before.eye), glm::normalize(before.target - before.eye)), 1, 1e-6);

    before = after;
    window.drag_mouse({100, 100}, {140, 100}, 3);
    after = wait_for_camera_change(window, before);
    EXPECT_EQ(after.eye, before.eye);
}

TEST(Input, KeysFrameSceneAndSelectAxisViews) {
    TestWindow window{make_cards_arguments({"--size", "200x100", "--samples", "1", "--eye", "0,0,40"})};
    window.wait_until_idle();
    window.press_keys("f");
    const ByteImage framed = window.take_screenshot();
    EXPECT_LT(framed.at(50, 50).g, 60);
    EXPECT_LT(framed.at(150, 50).r, 60);
    EXPECT_GT(framed.at(1, 50).b, 200) << "with a margin";
    window.press_keys("ctrl+1");
    EXPECT_LT(window.take_screenshot().at(150, 50).g, 60) << "from behind, red is on the right";
    window.press_keys("7");
    EXPECT_GT(glm::normalize(get_camera(window).eye).y, 0.999);
}

TEST(Panel, DisplaySettingChangesAndResetsWithoutRestart) {
    TestWindow window{make_panel_arguments({"--set", "film.tone_map=none"})};
    window.wait_until_idle();
    window.click_widget("Render");
    window.enter_number("film.exposure", "-1");
    EXPECT_EQ(window.get_value("film.exposure"), "-1");
    const State seconds = window.read_state()["render_seconds"];
    EXPECT_EQ(window.take_screenshot().at(799, 0).r, 188);
    EXPECT_EQ(window.read_state()["render_seconds"], seconds);

    window.click_widget("reset film.exposure");
    EXPECT_EQ(window.get_value("film.exposure"), "");
    EXPECT_EQ(window.take_screenshot().at(799, 0).r, 255);
    EXPECT_EQ(window.get_value("camera.eye"), "0,0,4") << "the mouse on the panel leaves the camera alone";

    window.press_keys("h");
    window.click_widget("Close##help");
    window.press_keys("Tab");
    window.wait_until("the panel to be hidden", [](const State& state) { return state["widgets"].empty(); });
}

TEST(Panel, SwitchesKernelBuildModeAndDevice) {
    TestWindow window{make_panel_arguments(), {"POCL_DEVICES=pthread pthread"}};
    window.click_widget("Render");
    window.click_widget("kernel");
    window.click_widget("preview");
    EXPECT_EQ(window.wait_until_idle()["kernel"], "preview");

    window.click_widget("Device");
    window.click_widget("Recompile");
    EXPECT_EQ(window.wait_until_idle()["fresh"], true);
    window.click_widget("Load from cache");
    const State before = window.wait_until_idle();
    EXPECT_EQ(before["fresh"], false);

    const int other = before["device"] == 0 ? 1 : 0;
    window.click_widget("OpenCL");
    window.click_widget(std::to_string(other) + ": " + before["devices"][other].get<std::string>());
    window.wait_until("the other device", [&](const State& state) {
        return state["device"] == other && state["frames"] > before["frames"];
    });
    State expected = before["values"];
    expected["lighting.method"] = "fixed";
    EXPECT_EQ(window.wait_until_idle()["values"], expected);
}

TEST(Input, ClickPicksObjectForEditing) {
    TestWindow window{make_panel_arguments()};
    window.wait_until_idle();
    window.click_at({512, 340});
    window.wait_until("the selection", [](const State& state) { return state["selection"] == "right"; });
    window.enter_number("object.right.scale", "0.5");
    const ByteImage halved = window.take_screenshot();
    EXPECT_GT(halved.at(512, 260).r, 200);
    EXPECT_LT(halved.at(512, 340).r, 60);

    window.click_widget("object.right.visible");
    EXPECT_GT(window.take_screenshot().at(512, 340).r, 200);
    window.click_widget("Undo all edits");
    EXPECT_LT(window.take_screenshot().at(512, 260).r, 60);
}

TEST(Input, ViewKeyCyclesThroughAovs) {
    TestWindow window{make_cards_arguments({"--size", "64x64", "--samples", "1"})};
    std::vector<ByteImage> previous_images{window.take_screenshot()};
    for (const std::string view : {"albedo", "normal", "depth", "uv", "wireframe", "cost", "samples"}) {
        window.press_keys("v");
        EXPECT_EQ(window.get_value("trace.view"), view);
        const ByteImage image = window.take_screenshot();
        for (const ByteImage& other : previous_images) EXPECT_GT(compute_max_difference(image, other), 10) << view;
        previous_images.push_back(image);
    }
    EXPECT_EQ(previous_images[1].at(44, 32), (glm::u8vec4{0, 188, 0, 255}));
    EXPECT_EQ(previous_images[2].at(44, 32).b, 255);
    window.press_keys("v");
    EXPECT_LE(compute_max_difference(window.take_screenshot(), previous_images[0]), 1);
}

TEST(Panel, SetsUpAxisAndAddsShadowCatcher) {
    TestWindow window{make_panel_arguments({"--eye", "0,4,0", "--up", "0,0,-1"})};
    EXPECT_GT(window.take_screenshot().at(512, 300).r, 200) << "the cards are seen edge on";
    window.click_widget("scene.up_axis");
    window.click_widget("z");
    EXPECT_LT(window.take_screenshot().at(512, 300).r, 60);

    window.click_widget("reset scene.up_axis");
    const auto measure_floor_brightness = [&] {
        const ByteImage image = window.take_screenshot();
        int sum = 0;
        for (int x = 480; x < 544; ++x) sum += image.at(x, 310).b;
        return sum / 64;
    };
    const int unshaded = measure_floor_brightness();
    window.click_widget("scene.floor");
    EXPECT_LT(measure_floor_brightness(), unshaded - 15);
}

TEST(Panel, RestoresFileCamera) {
    TestWindow window{{"--size", "400x500", "--samples", "1", "--clay", "0.5", "--eye", "9,1,0"}};
    window.click_widget("From the file");
    window.click_widget("demo");
    window.wait_until("the file's camera", [](const State& state) { return !state["values"].contains("camera.eye"); });
}

TEST(Input, CtrlDragMovesSun) {
    TestWindow window{make_cards_arguments({"--size", "100x100", "--samples", "1", "--env", "sky"})};
    window.press_keys("Tab");
    const ByteImage before = window.take_screenshot();
    window.dismiss_messages();
    window.send_input({"keydown", "ctrl"}, 1);
    window.drag_mouse({20, 80}, {70, 50});
    window.send_input({"keyup", "ctrl"}, 1);
    EXPECT_GT(std::stof(window.get_value("env.sun_elevation")), 60);
    EXPECT_NE(window.get_value("env.rotation"), "");
    EXPECT_GT(compute_max_difference(window.take_screenshot(), before), 30);
}

TEST(FileDialog, DoubleClickDoesNotOverwriteFile) {
    write_file_atomically(get_scratch_directory() / "view.json", "existing contents");
    TestWindow window{{"--kernel", "mandelbrot", "--size", "640x480", "--samples", "1"}};
    window.wait_until_idle();
    window.press_keys("ctrl+s");
    window.click_at(window.find_widget("view.json"), 2);
    window.click_widget("Save");
    (void)window.find_widget("file name");  // the warning moves the focus there, which would interrupt a click
    EXPECT_EQ(read_file(get_scratch_directory() / "view.json"), "existing contents");
    window.click_widget("Save");
    EXPECT_THAT(read_file(get_scratch_directory() / "view.json"), HasSubstr("clview_view"));
}

TEST(WindowViews, SavedViewCopiedCommandAndPngReproduceImage) {
    write_cards("it's here/cards.obj");
    TestWindow window{
        {"it's here/cards.obj", "--size", "400x300", "--samples", "2", "--set", "material.0.color=0.1,0.2,0.9"}};
    window.wait_until_idle();
    window.drag_mouse({390, 20}, {370, 40});
    window.wait_until_idle();
    const fs::path screenshot_path = window.save_with_keys("F12");
    const ByteImage expected = read_byte_image(screenshot_path);
    window.press_keys("ctrl+s");
    window.choose_file("mine");
    window.press_keys("ctrl+c");
    const std::string log = window.quit_and_wait().err;

    EXPECT_THAT(read_file(get_scratch_directory() / "mine.json"), HasSubstr(R"("path": "it's here/cards.obj")"));
    ASSERT_EQ(run_clview({"render", "mine.json", "-o", "view.png"}).status, 0);
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "view.png"), expected), 1);

    const std::string command = log.substr(log.find("clview render"));
    RunningProgram shell{{"sh", "-c", "PATH=$0:$PATH; " + command, get_build_directory()}};
    ASSERT_EQ(shell.wait_for_exit().status, 0) << shell.read_stderr();
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "image.png"), expected), 1);

    TestWindow restored{{screenshot_path, "--size", "400x300"}};
    EXPECT_TRUE(restored.read_state()["files"].empty()) << "the view needs confirmation";
    (void)restored.find_widget("Restore");
    restored.press_keys("Return");
    restored.wait_until("the model", [](const State& state) { return !state["files"].empty(); });
    EXPECT_LE(compute_max_difference(restored.take_screenshot(), expected), 1);
}

TEST(WindowViews, EarlyScreenshotIsReproducedByRenderAndRefinedByWindow) {
    fs::path screenshot_path;
    {
        // The time limit simulates an early screenshot. At so few samples the denoiser would add the history of earlier
        // frames.
        TestWindow window{make_cards_arguments(
            {"--size", "480x320", "--set", "render.seconds=0.000001", "--set", "trace.denoise=false"})};
        window.wait_until_idle();
        screenshot_path = window.save_with_keys("F12");
    }
    ASSERT_EQ(run_clview({"render", screenshot_path, "-o", "again.png"}).status, 0);
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "again.png"),
                                     read_byte_image(screenshot_path)),
              1);
    const int saved_sample_count =
        std::stoi(load_view(screenshot_path, {get_scratch_directory() / "cards.obj"}).values.at("render.samples"));
    {
        TestWindow window_with_inputs{{screenshot_path, "cards.obj"}};
        window_with_inputs.wait_until("more samples",
                                      [&](const State& state) { return state["samples"] > saved_sample_count; });
    }

    TestWindow window{make_cards_arguments({"--size", "480x320", "--samples", "1"})};
    const auto restore = [&](const std::string& name, const std::string& samples) {
        window.wait_until_idle();
        window.press_keys("ctrl+o");
        window.choose_file(name);
        window.click_widget("Restore");
        window.wait_until("the view",
                          [&](const State& state) { return state["values"].value("render.samples", "") == samples; });
    };
    // A PNG that holds only the view, as release 0.1.0 wrote screenshots.
    write_image(get_scratch_directory() / "old.png", ByteImage{{1, 1}, {0, 0, 0, 255}},
                {{png_view_keyword,
                  serialize_anonymous_view({{{get_scratch_directory() / "cards.obj"}}, {{"render.samples", "3"}}})}});
    restore("old.png", "3");
    restore(screenshot_path.filename(), "");
}

TEST(WindowViews, StaticCameraMatchesRenderAfterMotion) {
    TestWindow window{{"--size", "160x120", "--samples", "3", "--reference", "--set", "window.adaptive=false"}};
    window.press_keys("Tab");
    window.wait_until_idle();
    std::vector<std::string> drag{"mousemove", "10", "60", "mousedown", "1"};
    for (int x = 12; x < 80; x += 2) drag.insert(drag.end(), {"mousemove", std::to_string(x), "60", "sleep", "0.02"});
    drag.insert(drag.end(), {"mouseup", "1"});
    window.send_input(drag, 2);
    window.wait_until_idle();
    const fs::path screenshot_path = window.save_with_keys("F12");
    ASSERT_EQ(run_clview({"render", screenshot_path, "-o", "again.png"}).status, 0);
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "again.png"),
                                     read_byte_image(screenshot_path)),
              1);
}

TEST(WindowViews, UserKernelRequiresConfirmation) {
    write_file_atomically(get_scratch_directory() / "view.json",
                          R"({"clview_view": 1, "files": [{"path": "theirs.cl"}]})");
    TestWindow window{make_cards_arguments({"--size", "480x240", "--samples", "1"})};
    const State files = window.wait_until_idle()["files"];
    drop_files(std::stoul(window.get_window_id()), {get_scratch_directory() / "view.json"});
    (void)window.find_widget("Run");
    window.press_keys("Return");
    window.click_widget("Cancel");
    EXPECT_EQ(window.wait_until_idle()["files"], files);
    EXPECT_THAT(window.read_log(), testing::Not(HasSubstr("theirs.cl"))) << "the kernel file must not be accessed";
}

TEST(Capture, CopiedCommandAndFinalRenderUseSelectedFormat) {
    TestWindow window{make_panel_arguments()};
    window.wait_until_idle();
    window.click_widget("Capture");
    window.click_widget("Format");
    window.click_widget("EXR");
    window.click_widget("render.passes");
    const fs::path final_image = window.save_with_keys("ctrl+F12");
    window.press_keys("ctrl+c");
    const std::string log = window.quit_and_wait().err;

    RunningProgram shell{
        {"sh", "-c", "PATH=$0:$PATH; " + log.substr(log.find("clview render")), get_build_directory()}};
    ASSERT_EQ(shell.wait_for_exit().status, 0) << shell.read_stderr();
    const std::string copied = read_file(get_scratch_directory() / "image.exr");
    EXPECT_NE(copied.find("albedo"), std::string::npos);
    EXPECT_TRUE(copied == read_file(final_image));
}

TEST(Capture, RaisingSampleLimitKeepsSamples) {
    TestWindow window{make_cards_arguments({"--size", "640x480", "--samples", "4", "--bounces", "1"})};
    window.wait_until_idle();
    window.click_widget("Capture");
    const int frames = window.wait_until_idle()["frames"];
    window.enter_number("render.samples", "6");
    window.wait_until("more samples", [](const State& state) { return state["samples"] == 6; });
    EXPECT_EQ(window.wait_until_idle()["frames"], frames + 1) << "one more batch";

    const fs::path screenshot_path = window.save_with_keys("F12");
    ASSERT_EQ(run_clview({"render", screenshot_path, "-o", "again.png"}).status, 0);
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "again.png"),
                                     read_byte_image(screenshot_path)),
              1);
}

TEST(Capture, BackgroundRenderUsesRenderSizeAndIsCancellable) {
    TestWindow window{make_panel_arguments({"--set", "render.tile=64"})};
    window.wait_until_idle();
    window.click_widget("Capture");
    window.enter_number("render.size", "150", 40);
    EXPECT_EQ(window.get_value("render.size"), "800,150");
    window.wait_until("the framing", [](const State& state) { return state["size"] == State{800, 150}; });
    window.click_widget("Format");
    window.click_widget("EXR");
    window.click_widget("Render 800 × 150");
    window.wait_for_log("Saved " + (get_scratch_directory() / "cards-001.exr").string());
    EXPECT_EQ(read_float_image(get_scratch_directory() / "cards-001.exr").size, (Size{800, 150}));

    window.click_widget("env.backdrop");
    window.click_widget("transparent");
    const ByteImage transparent_image = window.take_screenshot();
    EXPECT_EQ(transparent_image.at(2, 2).a, 0);
    EXPECT_EQ(transparent_image.at(428, 75).a, 255);

    window.enter_number("render.samples", "16000000");
    window.click_widget("Render 800 × 150");
    window.click_widget("Cancel##capture");
    window.wait_for_log("cancelled");
    EXPECT_EQ(window.quit_and_wait().status, 0);
    EXPECT_FALSE(fs::exists(get_scratch_directory() / "cards-002.exr"));
}

}  // namespace
}  // namespace clview::detail
