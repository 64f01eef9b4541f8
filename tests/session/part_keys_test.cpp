#include "settings/part_keys.h"

#include <gmock/gmock.h>

namespace clview::detail {
namespace {

using testing::ElementsAre;

TEST(PartKeys, AreUniqueAndNeverIndices) {
    EXPECT_THAT(make_part_keys(std::vector<std::string>{"a", "a", "a#2", "a", "", "", "unnamed", "12", "12", "12#1"}),
                ElementsAre("a", "a#3", "a#2", "a#4", "unnamed", "unnamed#2", "unnamed#3", "12#2", "12#3", "12#1"));
    EXPECT_THAT(
        make_part_keys(std::vector<std::string>{"\xff", R"(\xff)", "\xc0\xaf", "\xed\xa0\x80", "\xc2\x9b", "\xe2\x82"}),
        ElementsAre(R"(\xff)", R"(\xff#2)", R"(\xc0\xaf)", R"(\xed\xa0\x80)", R"(\xc2\x9b)", R"(\xe2\x82)"));
}

}  // namespace
}  // namespace clview::detail
