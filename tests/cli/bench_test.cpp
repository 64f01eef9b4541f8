#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/program.h"
#include "support/small_scene.h"

namespace clview::detail {
namespace {

TEST(Bench, TimesEachKernelForEachSweepValue) {
    write_cards();
    std::vector<std::string> arguments =
        make_cards_arguments({"--size=64x48", "--samples=3", "--reference", "--sweep=trace.bounces=0,4", "--json"});
    arguments.insert(arguments.begin(), "bench");
    const ProcessResult result = run_clview(arguments);
    ASSERT_EQ(result.status, 0) << result.err;
    const nlohmann::json variants = nlohmann::json::parse(result.out).at("variants");
    ASSERT_EQ(variants.size(), 2);
    const auto compute_rays_per_sample = [](const nlohmann::json& variant) {
        return variant.at("rays_per_second").get<double>() / variant.at("samples_per_second").get<double>();
    };
    EXPECT_NEAR(compute_rays_per_sample(variants[0]), 1, 1e-6);
    EXPECT_GT(compute_rays_per_sample(variants[1]), 1.1);
    EXPECT_EQ(variants[1].at("values").at("trace.bounces"), "4");
    EXPECT_EQ(variants[1].at("triangles"), 4);
    EXPECT_EQ(variants[1].at("samples"), 3);
    EXPECT_GT(variants[1].at("stages").at("film").at("launches"), 0);
}

TEST(Bench, DefaultsToTheDemoSceneInBothEnvironments) {
    const ProcessResult result = run_clview({"bench", "--size=32x32", "--samples=1", "--reference"});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.out, testing::ContainsRegex("demo, studio.*Mrays/s.*demo, sky.*Mrays/s"));
    EXPECT_EQ(run_clview({"bench", "--reference", "--sweep=trace.bounce=1"}).status, 2);
}

}  // namespace
}  // namespace clview::detail
