// Scene edits in the window: their keys, and recovery of unsaved edits.
#include <csignal>

#include <gmock/gmock.h>

#include "support/edit_records.h"
#include "support/small_scene.h"
#include "window/test_window.h"
#include "window/virtual_display.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;
using State = TestWindow::State;

// The green card's centre is at (512, 300).
std::vector<std::string> make_editing_arguments(std::vector<std::string> extra_arguments = {}) {
    extra_arguments.insert(extra_arguments.begin(), {"--size", "800x600", "--samples", "1", "--bounces", "1"});
    return make_cards_arguments(extra_arguments);
}

void select_right_card(TestWindow& window) {
    window.wait_until_idle();
    window.click_at({512, 340});
    window.wait_until("the selection", [](const State& state) { return state["selection"] == "right"; });
}

TEST(WindowEdits, SurviveKillFileChangeAndQuitUntilViewIsSaved) {
    write_cards("other.obj");
    {
        TestWindow killed{make_editing_arguments()};
        select_right_card(killed);
        killed.click_widget("object.right.visible");
        kill(killed.get_pid(), SIGKILL);
    }
    const auto restore_edits = [](TestWindow& window) {
        (void)window.find_widget("Restore##edits");
        EXPECT_EQ(window.get_value("object.right.visible"), "");
        window.click_widget("Restore##edits");
        EXPECT_EQ(window.get_value("object.right.visible"), "false");
    };
    {
        TestWindow window{make_editing_arguments()};
        restore_edits(window);
        for (const char* name : {"other.obj", "cards.obj"}) {
            drop_files(std::stoul(window.get_window_id()), {get_scratch_directory() / name});
            window.wait_until(
                name, [&](const State& state) { return state["files"] == State{get_scratch_directory() / name}; });
        }
        restore_edits(window);
        ASSERT_EQ(window.quit_and_wait().status, 0);
    }
    TestWindow window{make_editing_arguments()};
    restore_edits(window);
    window.press_keys("ctrl+s");
    window.choose_file("mine");
    ASSERT_EQ(window.quit_and_wait().status, 0);
    EXPECT_THAT(read_file(get_scratch_directory() / "mine.json"), HasSubstr(R"("object.right.visible": "false")"));
    EXPECT_EQ(count_edit_records(), 0);
}

TEST(WindowEdits, IndexKeyBecomesNameAndSurvivesReload) {
    TestWindow window{make_editing_arguments({"--set", "object.0.visible=false", "--set", "object.1.scale=0.9"})};
    select_right_card(window);
    EXPECT_EQ(window.get_value("object.0.visible"), "");
    window.click_widget("reset object.right.scale");
    EXPECT_EQ(window.get_value("object.1.scale") + window.get_value("object.right.scale"), "");

    const State frames = window.wait_until_idle()["frames"];
    write_file_atomically(get_scratch_directory() / "cards.obj", R"(mtllib cards.mtl
v -1.25 -0.5 0
v -0.25 -0.5 0
v -0.75 0.5 0
v 0.25 -0.5 0
v 1.25 -0.5 0
v 0.75 0.5 0
o right
usemtl green
f 4 5 6
o left
usemtl red
f 1 2 3
)");
    window.wait_until("a new image", [&](const State& state) { return state["frames"] > frames; });
    const ByteImage image = window.take_screenshot();
    EXPECT_GT(image.at(288, 300).g, 200) << "the left card stays hidden";
    EXPECT_LT(image.at(512, 300).r, 60);
}

}  // namespace
}  // namespace clview::detail
