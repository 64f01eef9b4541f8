#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/small_scene.h"
#include "window/test_window.h"

namespace clview::detail {
namespace {

// One second of 30 frames. A black triangle covers the image in the second half.
std::vector<std::string> write_mesh_sequence(const std::string& seconds = "0") {
    write_file_atomically(get_scratch_directory() / "black.mtl", "newmtl black\nKd 0 0 0\nKs 0 0 0\n");
    for (int frame = 0; frame < 30; ++frame)
        write_file_atomically(
            get_scratch_directory() / fmt::format("step{}.obj", frame),
            fmt::format("mtllib black.mtl\nusemtl black\nv {0} -99 0\nv 300 -99 0\nv {0} 300 0\nf 1 2 3\n",
                        frame < 15 ? 99 : -99));
    return {"step%d.obj",
            "--size",
            "700x200",
            "--samples",
            "1",
            "--env",
            "1,1,1",
            "--eye",
            "0,0,4",
            "--target",
            "0,0,0",
            "--set",
            "animation.time=" + seconds};
}

TEST(Timeline, PlaysPausesAndScrubsMeshSequence) {
    TestWindow window{write_mesh_sequence()};
    EXPECT_GT(window.take_screenshot().at(350, 100).g, 200);

    window.dismiss_messages();
    window.click_widget("Play##timeline");
    window.wait_until("half a second to play", [&](const TestWindow::State& /*state*/) {
        return std::strtod(window.get_value("animation.time").c_str(), nullptr) > 0.5;
    });
    window.press_keys("p");
    window.wait_until_idle();

    window.dismiss_messages();
    window.click_at(window.find_widget("animation.time") + glm::ivec2{40, 0});
    EXPECT_EQ(window.take_screenshot().at(350, 100).g, 0);
    window.dismiss_messages();
    window.click_at(window.find_widget("animation.time") - glm::ivec2{40, 0});
    EXPECT_GT(window.take_screenshot().at(350, 100).g, 200);
}

TEST(Timeline, StepKeyAdvancesOneFrameAndStopsPlayback) {
    TestWindow window{write_mesh_sequence("0.44")};
    window.wait_until_idle();
    const auto step = [&] {
        window.press_keys("period");
        return std::stod(window.get_value("animation.time")) * 30;
    };
    EXPECT_DOUBLE_EQ(step(), 14);
    EXPECT_GT(window.take_screenshot().at(350, 100).g, 200);
    EXPECT_DOUBLE_EQ(step(), 15);
    EXPECT_EQ(window.take_screenshot().at(350, 100).g, 0);
    for (int frame = 16; frame <= 30; ++frame) EXPECT_DOUBLE_EQ(step(), frame % 30);
    EXPECT_TRUE(window.read_state()["widgets"].contains("Pause")) << "rendering is not paused";

    window.press_keys("p");
    window.press_keys("period");
    EXPECT_EQ(window.get_value("window.play"), "false");
}

TEST(Timeline, LayoutIsStableDuringPlayback) {
    TestWindow window{write_mesh_sequence()};
    const TestWindow::State idle_state = window.wait_until("the final frame", [](const TestWindow::State& state) {
        return state["settled"] && state["laid_out"] && state["drawn"];
    });
    EXPECT_FALSE(idle_state["widgets"].contains("playing"));
    window.press_keys("p");
    window.wait_until("playback, with the timeline where it was", [&](const TestWindow::State& state) {
        return state["laid_out"] && state["widgets"].contains("playing") &&
               state["widgets"]["animation.time"] == idle_state["widgets"]["animation.time"];
    });
}

TEST(Input, ShiftClickSetsFocusDistance) {
    TestWindow window{make_cards_arguments({"--size", "200x200", "--samples", "1", "--target", "0,0,3"})};
    window.press_keys("Tab");
    window.wait_until_idle();
    window.send_input({"mousemove", "137", "100", "keydown", "shift", "click", "1", "keyup", "shift"}, 4);
    window.wait_until("the focus", [&](const TestWindow::State& /*state*/) {
        return !window.get_value("camera.focus_distance").empty();
    });
    EXPECT_NEAR(std::stod(window.get_value("camera.focus_distance")), 4, 1e-3);
}

}  // namespace
}  // namespace clview::detail
