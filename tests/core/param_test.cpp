#include "params/param.h"

#include <gmock/gmock.h>
#include <glm/vec3.hpp>

#include "core/error.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct TestSettings {
    enum class Mode { diffuse, gloss };
    glm::vec3 tint{1};
    Mode mode = Mode::diffuse;

    std::vector<Param> describe_params() {
        return {make_param(tint, {.key = "test.tint", .range = Range{0, 1}, .on_change = Change::redisplay}),
                make_param(mode, {.key = "test.mode", .choices = {"diffuse", "gloss"}})};
    }
};

TEST(Param, TextRoundTrips) {
    TestSettings settings;
    const auto params = settings.describe_params();
    parse_value(params[0], "0.1, 0.25,1");
    parse_value(params[1], "Gloss");
    EXPECT_EQ(format_value(params[0]), "0.1,0.25,1");
    EXPECT_EQ(settings.mode, TestSettings::Mode::gloss);
}

TEST(Param, InvalidValueLeavesTargetUnchanged) {
    TestSettings settings;
    for (const char* text : {"0,0,2", "0,0", "0,nan,0", "0,0,x", ""})
        EXPECT_THROW(parse_value(settings.describe_params()[0], text), UsageError) << text;
    EXPECT_EQ(settings.tint, glm::vec3{1});
}

TEST(Param, UnknownKeySuggestsNearestMatch) {
    TestSettings settings;
    EXPECT_THAT([&] { find_param(settings.describe_params(), "test.mdoe"); },
                ThrowsMessage<UsageError>(HasSubstr("'test.mode'")));
}

TEST(Param, ClassifiesByLargestChange) {
    TestSettings before;
    TestSettings after{.tint = glm::vec3{0}};
    EXPECT_EQ(classify_change(before.describe_params(), after.describe_params()), Change::redisplay);
    after.mode = TestSettings::Mode::gloss;
    EXPECT_EQ(classify_change(before.describe_params(), after.describe_params()), Change::restart);
}

}  // namespace
}  // namespace clview::detail
