#include <gmock/gmock.h>

#include "support/small_scene.h"
#include "window/test_window.h"

namespace clview::detail {
namespace {

TEST(MultiDeviceWindow, AllDevicesContributeToStaticView) {
    TestWindow window{make_cards_arguments({"--size", "160x100", "--device", "all", "--samples", "1000000"}),
                      {"POCL_DEVICES=pthread pthread"}};
    window.wait_until("the second device's samples",
                      [](const TestWindow::State& state) { return state["devices_at_work"] == 2; });
    EXPECT_EQ(window.quit_and_wait().status, 0);
}

}  // namespace
}  // namespace clview::detail
