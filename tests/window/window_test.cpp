// The window's image, lifecycle and file handling.
#include <csignal>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include "core/text.h"
#include "io/image/image_file.h"
#include "support/small_scene.h"
#include "window/test_window.h"
#include "window/virtual_display.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;
using State = TestWindow::State;

std::vector<std::string> make_small_window_arguments(std::vector<std::string> extra_arguments = {}) {
    extra_arguments.insert(extra_arguments.begin(), {"--size", "160x120", "--samples", "2"});
    return make_cards_arguments(extra_arguments);
}

ProcessResult run_window(const std::vector<std::string>& arguments) {
    return run_clview(arguments, {{get_display_variable()}});
}

// Returns the IDs of the children of `parent` whose command line contains `argument`.
std::vector<int> find_child_processes(int parent, const std::string& argument) {
    std::vector<int> found;
    for (const fs::directory_entry& task : fs::directory_iterator{"/proc/" + std::to_string(parent) + "/task"}) {
        std::ifstream children{task.path() / "children"};
        for (int child = 0; children >> child;) {
            std::string command;
            std::getline(std::ifstream{"/proc/" + std::to_string(child) + "/cmdline"}, command);
            if (command.contains(argument)) found.push_back(child);
        }
    }
    return found;
}

TEST(Window, DisplayedAndSavedImagesMatchRender) {
    std::vector<std::string> render = make_small_window_arguments({"-o", "render.png"});
    render.insert(render.begin(), "render");
    ASSERT_EQ(run_clview(render).status, 0);
    const ByteImage expected = read_byte_image(get_scratch_directory() / "render.png");

    TestWindow window{make_small_window_arguments({"-o", "exit.png", "--stats", "stats.json"})};
    EXPECT_LE(compute_max_difference(window.take_screenshot(), expected), 1);
    window.press_keys("Tab");
    window.press_keys("ctrl+c");
    EXPECT_LE(compute_max_difference(read_byte_image(window.save_with_keys("shift+F12")), expected), 1)
        << "as read back from GL, with no message in it";
    window.wait_until("the title", [&](const State&) {
        return run_xdotool({"getwindowname", window.get_window_id()}).contains(" ms - clview");
    });

    ASSERT_EQ(window.quit_and_wait().status, 0);
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "exit.png"), expected), 1);
    const State stats = State::parse(read_file(get_scratch_directory() / "stats.json"));
    EXPECT_EQ(stats["samples"], 2);
    EXPECT_GT(stats["first_picture_seconds"], 0);
    EXPECT_GT(stats["frame_ms"], 0);
}

TEST(Window, InteropModesAndEglGiveIdenticalPixels) {
    ASSERT_EQ(
        run_window(make_small_window_arguments({"--interop", "copy", "--quit-after", "1000", "-o", "copy.png"})).status,
        0);
    const ByteImage expected = read_byte_image(get_scratch_directory() / "copy.png");
    for (const std::string mode : {"texture", "pbo"}) {
        TestWindow window{make_small_window_arguments(
            {"--interop", mode, "--stats", "stats.json", mode == "pbo" ? "--egl" : "--seed=0"})};
        if (mode == "texture") window.press_keys("Tab");  // the next window restores this from the preferences
        window.wait_until_idle();
        window.dismiss_messages();
        EXPECT_EQ(compute_max_difference(read_byte_image(window.save_with_keys("shift+F12")), expected), 0) << mode;
        const ProcessResult result = window.quit_and_wait();
        if (State::parse(read_file(get_scratch_directory() / "stats.json"))["interop"] != mode) {
            EXPECT_THAT(result.err, HasSubstr("Frames are copied through the host. "))
                << "the fallback must be explained";
        }
    }
}

TEST(Window, ReducesResolutionInMotionButSavesFullSize) {
    TestWindow window{make_small_window_arguments(
        {"--set", "window.spin=5", "--set", "window.frame_budget=0.001", "--stats", "s.json"})};
    const auto wait_for_more_frames = [&] {
        const int frames = window.read_state()["frames"];
        window.wait_until("more frames", [&](const State& state) { return state["frames"] > frames + 20; });
    };
    wait_for_more_frames();
    EXPECT_EQ(read_byte_image(window.save_with_keys("F12")).size, (Size{160, 120}));
    EXPECT_EQ(read_byte_image(window.save_with_keys("ctrl+F12")).size, (Size{160, 120}));
    wait_for_more_frames();
    ASSERT_EQ(window.quit_and_wait().status, 0);
    EXPECT_LE(State::parse(read_file(get_scratch_directory() / "s.json"))["motion"]["pixels_least"], 40 * 30);
}

TEST(Window, ScreenshotNeverOverwritesFile) {
    write_file_atomically(get_scratch_directory() / "cards-001.png", "existing contents");
    TestWindow window{make_small_window_arguments()};
    window.wait_until_idle();
    window.send_input({"key", "F12", "F12"}, 4);
    ASSERT_EQ(window.quit_and_wait().status, 0);
    EXPECT_EQ(read_file(get_scratch_directory() / "cards-001.png"), "existing contents");
    EXPECT_EQ(read_byte_image(get_scratch_directory() / "cards-003.png").size, (Size{160, 120}));
    EXPECT_TRUE(fs::exists(get_scratch_directory() / "cards-002.png"));
}

TEST(Window, ResizesAndPersistsSizeAndLayout) {
    fs::create_directories(get_scratch_directory() / "config" / "clview");
    write_file_atomically(get_scratch_directory() / "config" / "clview" / "window.json",
                          R"({"version": 1, "values": {"window_size": "400,300"}})");
    {
        TestWindow window{make_cards_arguments({"--samples", "1"})};
        run_xdotool({"windowsize", window.get_window_id(), "421", "333"});
        window.wait_until("the new size", [](const State& state) { return state["size"] == State{421, 333}; });
        EXPECT_EQ(window.take_screenshot().size, (Size{421, 333}));
        window.click_widget("Capture");
        window.click_widget("section Screenshot");
        ASSERT_EQ(window.quit_and_wait().status, 0);
    }
    const TestWindow reopened{make_cards_arguments({"--samples", "1"})};
    const State restored = reopened.wait_until_idle();
    EXPECT_EQ(restored["size"], (State{421, 333}));
    EXPECT_TRUE(restored["widgets"].contains("section Screenshot"));
    EXPECT_FALSE(restored["widgets"].contains("Save image"));
}

TEST(Window, FollowsContentScale) {
    const auto find_help_button = [](int dpi) {
        set_desktop_dpi(dpi);
        return TestWindow{make_cards_arguments({"--size", "600x200", "--samples", "1"})}.find_widget("Help");
    };
    const glm::vec2 fractional = find_help_button(144);
    const glm::vec2 plain = find_help_button(96);
    EXPECT_NEAR(fractional.x / plain.x, 1.5, 0.06);
    EXPECT_NEAR(fractional.y / plain.y, 1.5, 0.06);
}

TEST(Window, KeepsSceneWhenLoadFails) {
    write_file_atomically(get_scratch_directory() / "broken.glb", "glTF, but not really");
    write_file_atomically(get_scratch_directory() / "greedy.off", "OFF\n200000000 1 0\n0 0 0\n");
    TestWindow window{make_small_window_arguments()};
    const ByteImage before = window.take_screenshot();
    for (const char* name : {"broken.glb", "greedy.off", "missing.obj", "missing.hdr", "missing.json"}) {
        drop_files(std::stoul(window.get_window_id()), {get_scratch_directory() / name});
        window.wait_for_log(name);
    }
    EXPECT_EQ(window.wait_until_idle()["environment"], "1,1,1");
    EXPECT_EQ(compute_max_difference(window.take_screenshot(), before), 0);
}

TEST(Window, ExitsWithErrorWhenInitialLoadFails) {
    const ProcessResult result = run_window({"missing.obj"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("missing.obj"));
    EXPECT_EQ(run_window(make_small_window_arguments({"--eye", "0,0,0"})).status, 2);
    EXPECT_EQ(run_window(make_small_window_arguments({"--set", "film.gama=2"})).status, 2);
}

TEST(Window, OpensFilesByDropDialogAndRecentList) {
    write_cards("other.obj");
    write_exr(get_scratch_directory() / "blue.exr", FloatImage{{4, 2}, {0, 0, 1, 1}});
    TestWindow window{make_cards_arguments({"--size", "480x360", "--samples", "1"})};
    const auto wait_for_file = [&](const std::string& name) {
        window.wait_until(name,
                          [&](const State& state) { return state["files"] == State{get_scratch_directory() / name}; });
    };

    drop_files(std::stoul(window.get_window_id()), {get_scratch_directory() / "blue.exr"});
    window.wait_until("the environment map", [](const State& state) {
        return state["environment"] == (get_scratch_directory() / "blue.exr").string();
    });
    const glm::u8vec4 background = window.take_screenshot().at(0, 0);
    EXPECT_GT(background.b, background.r + 100);
    EXPECT_EQ(window.get_value("camera.eye"), "0,0,4");

    window.press_keys("ctrl+o");
    window.choose_file("other.obj");
    wait_for_file("other.obj");
    EXPECT_EQ(window.get_value("camera.eye"), "") << "another model is framed anew";

    window.click_widget("Recent");
    window.press_keys("Escape");
    window.wait_until("the menu to close", [](const State& state) { return !state["widgets"].contains("cards.obj"); });
    window.click_widget("Recent");
    window.click_widget("cards.obj");
    wait_for_file("cards.obj");
}

TEST(Window, PanelAcceptsInputWhileHelpIsOpen) {
    TestWindow window{make_cards_arguments({"--size", "1200x400", "--samples", "1"})};
    window.wait_until_idle();
    window.press_keys("h");
    window.click_widget("Recent");
    window.click_widget("Demo scene");
    EXPECT_TRUE(
        window.wait_until("the demo", [](const State& state) { return state["files"].empty(); })["widgets"].contains(
            "Close##help"));
}

TEST(Window, ReloadsModifiedModelAndKeepsCamera) {
    TestWindow window{make_small_window_arguments()};
    EXPECT_LT(window.take_screenshot().at(57, 60).b, 60);
    const State frames = window.read_state()["frames"];
    write_file_atomically(get_scratch_directory() / "cards.mtl",
                          "newmtl red\nKd 0 0 0.5\nKs 0 0 0\nnewmtl green\nKd 0 0.5 0\nKs 0 0 0\n");
    window.wait_until("a new frame", [&](const State& state) { return state["frames"] > frames; });
    EXPECT_GT(window.take_screenshot().at(57, 60).b, 100);
}

TEST(Window, LaunchesNothingWhilePausedOrMinimised) {
    TestWindow window{make_cards_arguments({"--size", "160x120", "--samples", "16000000"})};
    const auto expect_rendering = [&] {
        const State samples = window.read_state()["samples"];
        window.wait_until("more samples",
                          [&](const State& state) { return state["samples"] > samples && !state["settled"]; });
    };
    const auto expect_idle = [&] {
        const State stopped = window.wait_until("a stop", [](const State& state) { return state["settled"]; });
        std::this_thread::sleep_for(std::chrono::milliseconds{300});
        EXPECT_EQ(window.read_state()["frames"], stopped["frames"]);
        EXPECT_EQ(window.read_state()["samples"], stopped["samples"]);
    };
    expect_rendering();
    window.press_keys("space");
    expect_idle();
    window.press_keys("space");
    expect_rendering();
    run_xdotool({"windowunmap", window.get_window_id()});
    expect_idle();
    run_xdotool({"windowmap", window.get_window_id()});
    expect_rendering();
}

TEST(Window, KeepsViewWhenWorkerIsKilled) {
    TestWindow window{make_small_window_arguments({"--device", "cpu"})};
    window.press_keys("3");
    const ByteImage before = window.take_screenshot();
    const std::vector<int> workers = find_child_processes(window.get_pid(), "--engine-worker");
    ASSERT_EQ(workers.size(), 1);
    kill(workers.front(), SIGKILL);
    window.wait_until("the error",
                      [](const State& state) { return state["fault"].get<std::string>().contains("crashed: Killed"); });

    window.press_keys("1");
    window.wait_until("a frame", [](const State& state) { return state["fault"].get<std::string>().empty(); });
    window.press_keys("3");
    EXPECT_LE(compute_max_difference(window.take_screenshot(), before), 1);
}

TEST(Window, WritesOutputsOnSigterm) {
    TestWindow window{make_small_window_arguments({"-o", "exit.exr"})};
    window.wait_until_idle();
    kill(window.get_pid(), SIGTERM);
    EXPECT_EQ(window.quit_and_wait().status, 0);
    EXPECT_NEAR(read_float_image(get_scratch_directory() / "exit.exr").at(0, 0).r, 1, 1e-4);
}

}  // namespace
}  // namespace clview::detail
