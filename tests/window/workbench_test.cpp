#include <gmock/gmock.h>

#include <fstream>

#include "io/image/image_file.h"
#include "window/test_window.h"

namespace clview::detail {
namespace {

using State = TestWindow::State;

constexpr glm::ivec2 image_position{600, 300};

void save_kernel(const std::string& name, const std::string& text) {
    write_file_atomically(get_scratch_directory() / name, text);
}

std::string make_kernel_source(const std::string& statement, const std::string& arguments = "") {
    return "#include \"part.h\"\nkernel void k(global float4* out, int2 size, float level" + arguments +
           ") {\n    global float4* pixel = out + get_global_id(1) * size.x + get_global_id(0);\n    " + statement +
           "\n}\n";
}

void hover_at(TestWindow& window, glm::ivec2 position) {
    window.send_input(
        {"mousemove", "--window", window.get_window_id(), std::to_string(position.x), std::to_string(position.y)}, 0);
}

void wait_for_readout(const TestWindow& window, const std::string& text) {
    window.wait_until(text, [&](const State& state) { return state.at("readouts").dump().contains(text); });
}

void wait_for_fault(const TestWindow& window, const std::string& text) {
    window.wait_until("the fault " + text, [&](const State& state) {
        const std::string fault = state.at("fault");
        return text.empty() ? fault.empty() : fault.contains(text);
    });
}

TEST(WorkbenchWindow, ReloadsOnFileChangeAndKeepsLastValidKernel) {
    save_kernel("part.h", "#define PART 1");
    save_kernel("k.cl", make_kernel_source("*pixel = (float4)(level, PART, 0, 1);"));
    TestWindow window{{"k.cl", "--size", "800x500", "--set", "level=7"}};
    window.wait_until_idle();
    hover_at(window, image_position);
    wait_for_readout(window, "(600, 300): 7, 1, 0, 1");

    std::ofstream{get_scratch_directory() / "part.h"} << "#define PART 2";  // overwrites in place, without a rename
    wait_for_readout(window, "7, 2, 0, 1");

    save_kernel("k.cl", make_kernel_source("*pixel = nothing;"));
    wait_for_fault(window, "k.cl:4:14: error: use of undeclared identifier 'nothing'\n    *pixel = nothing;");
    hover_at(window, {601, 300});
    wait_for_readout(window, "(601, 300): 7, 2, 0, 1");

    fs::remove(get_scratch_directory() / "k.cl");
    for (int i = 0; i <= 20; ++i)
        save_kernel("k.cl", make_kernel_source("watch(level + 1); *pixel = (float4)(level, PART, " + std::to_string(i) +
                                               ", 1);"));
    wait_for_readout(window, "7, 2, 20, 1");
    wait_for_fault(window, "");
    window.send_input({"keydown", "ctrl", "mousedown", "1"}, 2);
    wait_for_readout(window, "level + 1 = 8");
    window.send_input({"mouseup", "1", "keyup", "ctrl"}, 2);
}

TEST(WorkbenchWindow, SeedAndGroupsAppearInKernelSections) {
    save_kernel("part.h", "");
    save_kernel("k.cl", make_kernel_source("*pixel = tilt + seed;", ", uint seed,\n float tilt // @group camera\n"));
    TestWindow window{{"k.cl", "--size", "800x700"}};
    window.wait_until_idle();
    EXPECT_LT(window.find_widget("trace.seed").y, window.find_widget("section Camera").y);
    EXPECT_LT(window.find_widget("section Camera").y, window.find_widget("tilt").y);
    EXPECT_FALSE(window.read_state()["widgets"].contains("section Path tracer"));
}

TEST(WorkbenchWindow, KeepsValuesAfterCrashAndTimeout) {
    save_kernel("part.h", "");
    save_kernel("k.cl", make_kernel_source("*pixel = level;"));
    TestWindow window{
        {"k.cl", "--size", "800x500", "--device", "cpu", "--set", "level=7", "--set", "effect.timeout=2"}};
    window.wait_until_idle();
    for (const auto& [statement, fault] : {std::pair{"pixel[1L << 40] = 1;", "crashed"},
                                           {"while (level > 0) *(volatile global float*)pixel = 1;", "did not end"}}) {
        save_kernel("k.cl", make_kernel_source(statement));
        wait_for_fault(window, fault);
        window.wait_until_idle();
    }
    save_kernel("k.cl", make_kernel_source("*pixel = 2 * level;"));
    wait_for_fault(window, "");
    hover_at(window, image_position);
    wait_for_readout(window, "14, 14, 14, 14");
}

TEST(WorkbenchWindow, AnimatesPausesStepsAndReceivesMouseState) {
    save_kernel("part.h", "");
    save_kernel("k.cl", make_kernel_source("*pixel = (float4)(mouse.xy, max(pixel->z, mouse.z), frame);",
                                           ", float4 mouse, int frame"));
    TestWindow window{{"k.cl", "--size", "800x500"}};
    window.wait_until("ten frames", [](const State& state) { return state.at("frames") > 10; });
    hover_at(window, image_position);
    window.send_input({"mousedown", "1"}, 1);
    wait_for_readout(window, ": 600, 300, 1, ");
    window.send_input({"mouseup", "1"}, 1);
    window.press_keys("space");
    const int frame = std::stoi(window.wait_until_idle().at("readouts").at(0).get<std::string>().substr(6));
    window.press_keys("period");
    wait_for_readout(window, ": 600, 300, 1, " + std::to_string(frame + 1) + "\"");
}

TEST(WorkbenchWindow, PansAndZoomsFilteredImage) {
    write_image(get_scratch_directory() / "in.png", ByteImage{{80, 50}, {10, 20, 30, 255}});
    TestWindow window{{"in.png", "--kernel", "morphology", "--size", "800x500"}};
    window.wait_until_idle();
    hover_at(window, {605, 305});
    wait_for_readout(window, "(60, 30): 10, 20, 30, 255");
    window.drag_mouse({605, 305}, {705, 305});
    window.send_input({"click", "--repeat", "3", "4"}, 0);
    window.wait_until("the zoom", [&](const State&) { return window.get_value("view.zoom") == "1.953125"; });
    window.wait_until_idle();
    hover_at(window, {745, 305});
    wait_for_readout(window, "(62, 30)");
}

TEST(WorkbenchWindow, GalleryExampleIsCopiedAndWatched) {
    save_kernel("mandelbrot.cl", "mine");
    TestWindow window{{"--kernel", "blur", "--size", "800x1000"}};
    window.wait_until_idle();
    window.click_widget("mandelbrot##example");
    window.wait_until("the example", [](const State& state) { return state.at("kernel") == "mandelbrot"; });
    window.wait_until_idle();
    window.click_widget("Edit a copy");
    window.wait_until("the copy", [](const State& state) { return state.at("kernel") == "mandelbrot-2.cl"; });
    EXPECT_EQ(read_file(get_scratch_directory() / "mandelbrot.cl"), "mine");
    std::ofstream{get_scratch_directory() / "mandelbrot-2.cl", std::ios::app} << "#error edited\n";
    wait_for_fault(window, "edited");
}

}  // namespace
}  // namespace clview::detail
