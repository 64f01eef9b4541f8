#include "core/control_characters.h"

#include <gtest/gtest.h>

namespace clview::detail {

TEST(ControlCharacters, EscapesControlsAndInvalidUtf8) {
    EXPECT_EQ(escape_control_characters("\033[2J\a\r\n\t\x7f"), R"(\x1b[2J\x07\x0d\x0a\x09\x7f)");
    EXPECT_EQ(escape_control_characters("\xc2\x9b \x9b"), R"(\xc2\x9b \x9b)");
    EXPECT_EQ(escape_control_characters("\xc0\x9b \xe0\x80\x9b"), R"(\xc0\x9b \xe0\x80\x9b)");
    EXPECT_EQ(escape_control_characters("\xed\xa0\x9b \xe2\x9b"), R"(\xed\xa0\x9b \xe2\x9b)");
}

TEST(ControlCharacters, KeepsPrintableUtf8AndPreservedCharacters) {
    EXPECT_EQ(escape_control_characters("Û 椅子 🪑 a\\b\n", "\n"), "Û 椅子 🪑 a\\b\n");
}

}  // namespace clview::detail
