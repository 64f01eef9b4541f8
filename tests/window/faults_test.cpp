// Window tests under the fault-injection layer. The device reports itself as a GPU, so the session runs in-process with
// GL sharing.
#include "support/faults.h"

#include <gmock/gmock.h>

#include "support/small_scene.h"
#include "window/test_window.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;

std::vector<std::string> write_ramp_kernel(const std::string& interop) {
    write_file_atomically(get_scratch_directory() / "ramp.cl",
                          R"(kernel void ramp(global float4* out, int2 size, float level) {
    out[get_global_id(1) * size.x + get_global_id(0)] = (float4)(get_global_id(0) / 640.0f, level, 0, 1);
})");
    return {"ramp.cl", "--size", "640x400", "--set", "level=0.5", "--stats", "stats.json", "--interop", interop};
}

std::string quit_and_read_interop(TestWindow& window) {
    EXPECT_EQ(window.quit_and_wait().status, 0);
    return nlohmann::json::parse(read_file(get_scratch_directory() / "stats.json")).at("interop");
}

TEST(WindowFaults, AcquiresAndReleasesGlObjectsInOrder) {
    for (const auto& [interop, object] : {std::pair{"texture", "texture"}, {"pbo", "buffer"}}) {
        TestWindow window{write_ramp_kernel(interop), make_fault_environment({"FAULT_GL=share"})};
        window.wait_until_idle();
        window.send_input({"windowsize", window.get_window_id(), "700", "420"}, 0);
        window.wait_until("the new size", [](const TestWindow::State& state) { return state["size"][0] == 700; });
        window.wait_until_idle();
        EXPECT_EQ(quit_and_read_interop(window), interop);
        EXPECT_THAT(read_file(get_fault_log_path()),
                    HasSubstr(std::string{"acquired "} + object + "\nreleased " + object));
        EXPECT_THAT(read_file(get_fault_log_path()), testing::Not(HasSubstr("misuse")));
    }
}

TEST(WindowFaults, FailedLaunchReleasesGlObject) {
    TestWindow window{write_ramp_kernel("texture"), make_fault_environment({"FAULT_GL=share", "FAULT_GL_LAUNCH=1"})};
    window.wait_until_idle();
    EXPECT_EQ(quit_and_read_interop(window), "copy");
    EXPECT_EQ(read_file(get_fault_log_path()), "acquired texture\ninjected\nreleased texture\n");
}

TEST(WindowFaults, SharesTextureUnderEgl) {
    std::vector<std::string> arguments = write_ramp_kernel("texture");
    arguments.emplace_back("--egl");
    TestWindow window{arguments, make_fault_environment({"FAULT_GL=share"})};
    window.wait_until_idle();
    EXPECT_EQ(quit_and_read_interop(window), "texture");
}

TEST(WindowFaults, FallsBackToCopyWhenSharingIsRefusedOrIneffective) {
    for (const auto& [fault_mode, reason] :
         {std::pair{"refuse", "cannot share memory"}, {"pretend", "differs from the one that OpenCL wrote"}}) {
        TestWindow window{write_ramp_kernel("texture"),
                          make_fault_environment({std::string{"FAULT_GL="} + fault_mode})};
        window.wait_for_log(reason);
        window.wait_until_idle();
        EXPECT_EQ(quit_and_read_interop(window), "copy");
    }
}

TEST(WindowFaults, DeviceLossHaltsUserKernelAndKeepsValues) {
    TestWindow window{write_ramp_kernel("texture"), make_fault_environment({"FAULT_GL=share", "FAULT_LOSS=lose"})};
    const ByteImage before = window.take_screenshot();
    write_file_atomically(get_scratch_directory() / "lose", "");
    write_ramp_kernel("texture");  // rewrites the file, which triggers a reload
    window.wait_for_log("The device was lost");
    EXPECT_THAT(window.wait_until_idle()["fault"].get<std::string>(), HasSubstr("The view is kept"));
    write_ramp_kernel("texture");
    window.wait_until("a frame",
                      [](const TestWindow::State& state) { return state["fault"].get<std::string>().empty(); });
    EXPECT_EQ(compute_max_difference(window.take_screenshot(), before), 0);
}

TEST(WindowFaults, FileChangeDuringRestartIsDetected) {
    TestWindow window{write_ramp_kernel("texture"), make_fault_environment({"FAULT_GL=share", "FAULT_LOSS=lose"})};
    window.wait_until_idle();
    write_file_atomically(get_scratch_directory() / "lose", "");
    write_ramp_kernel("texture");
    window.wait_for_log("The device was lost");
    write_ramp_kernel("texture");
    window.wait_until("a frame",
                      [](const TestWindow::State& state) { return state["fault"].get<std::string>().empty(); });
    EXPECT_EQ(window.wait_until_idle()["samples"], 1);
}

// The optimised build must remain, whether the unoptimised one finishes before or after it.
TEST(WindowFaults, GpuReloadEndsWithOptimisedBuild) {
    TestWindow window{write_ramp_kernel("texture"), make_fault_environment({"FAULT_GL=share"})};
    window.wait_until_idle();
    write_file_atomically(get_scratch_directory() / "ramp.cl",
                          R"(kernel void ramp(global float4* out, int2 size, float level) {
#ifdef __OPTIMIZE__
    out[get_global_id(1) * size.x + get_global_id(0)] = 7;
#endif
})");
    window.send_input({"mousemove", "--window", window.get_window_id(), "600", "300"}, 0);
    const auto shows_seven = [](const TestWindow::State& state) { return state["readouts"].dump().contains("7, 7"); };
    window.wait_until("the optimised build", shows_seven);
    EXPECT_TRUE(shows_seven(window.wait_until_idle()));
}

TEST(WindowFaults, PathTracerResumesAfterDeviceLoss) {
    TestWindow window{make_cards_arguments({"--size", "160x100", "--samples", "1", "--set", "material.0.color=0,0,1"}),
                      make_fault_environment({"FAULT_LOSS=lose"})};
    const ByteImage before = window.take_screenshot();
    write_file_atomically(get_scratch_directory() / "lose", "");
    write_cards();  // the reload launches kernels
    window.wait_for_log("The device was lost");
    EXPECT_LE(compute_max_difference(window.take_screenshot(), before), 1);
}

}  // namespace
}  // namespace clview::detail
