#include <gtest/gtest.h>

#include "core/error.h"
#include "settings/settings.h"

namespace clview::detail {
namespace {

void expect_frame_range(const std::string& text, int first, std::optional<int> last) {
    const FrameRange range = parse_frame_range(text);
    EXPECT_EQ(range.first, first) << text;
    EXPECT_EQ(range.last, last) << text;
}

TEST(FrameRangeParsing, AcceptsClosedAndOpenRanges) {
    expect_frame_range("", 0, std::nullopt);
    expect_frame_range(":", 0, std::nullopt);
    expect_frame_range("7", 7, 7);
    expect_frame_range("7:", 7, std::nullopt);
    expect_frame_range(":9", 0, 9);
    expect_frame_range(" 7:999999999 ", 7, 999999999);
}

TEST(FrameRangeParsing, RejectsMalformedAndReversedRanges) {
    for (const char* text : {"9:7", "-1", "1:2:3", "1 :2", "1.5", "x", "1000000000"})
        EXPECT_THROW(parse_frame_range(text), UsageError) << text;
}

}  // namespace
}  // namespace clview::detail
