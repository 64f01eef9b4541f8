// Framing of the model in the region that the panel does not cover.
#include <gmock/gmock.h>

#include "io/image/image_file.h"
#include "support/small_scene.h"
#include "window/test_window.h"

namespace clview::detail {
namespace {

// The first and last column of the middle row that show a card.
glm::ivec2 find_card_columns(const ByteImage& image) {
    glm::ivec2 range{image.size.width, -1};
    for (int x = 0; x < image.size.width; ++x)
        if (image.at(x, image.size.height / 2).b < 100) range = {std::min(range[0], x), x};
    return range;
}

TEST(WindowFraming, AvoidsPanelAndIsReproducedByRender) {
    write_cards();
    TestWindow window{
        {"cards.obj", "--env", "1,1,1", "--fov", "20", "--size", "600x200", "--samples", "1", "--bounces", "1"}};
    const auto expect_beside_panel = [&](const char* step) {
        const glm::ivec2 columns = find_card_columns(window.take_screenshot());
        EXPECT_NEAR(columns[0], 365, 3) << step;
        EXPECT_NEAR(columns[1], 590, 3) << step;
    };
    expect_beside_panel("on opening");
    ASSERT_EQ(run_clview({"render", "cards-001.png", "cards.obj", "-o", "again.png"}).status, 0);
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "again.png"),
                                     read_byte_image(get_scratch_directory() / "cards-001.png")),
              1);

    window.press_keys("ctrl+1");
    expect_beside_panel("after turning about the model's centre");
    window.press_keys("Tab");
    expect_beside_panel("after hiding the panel");
    window.press_keys("f");
    const glm::ivec2 centered = find_card_columns(window.take_screenshot());
    EXPECT_NEAR(centered[0] + centered[1], 599, 2);
    window.press_keys("Tab");
    window.press_keys("f");
    expect_beside_panel("after the frame key");
}

}  // namespace
}  // namespace clview::detail
