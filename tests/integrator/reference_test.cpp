// Compares the executable's output with Blender Cycles reference images, by the criteria in their README.
#include <algorithm>

#include <fmt/core.h>

#include "io/image/image_file.h"
#include "support/program.h"
#include "test_scenes.h"

namespace clview::detail {
namespace {

struct ReferenceCase {
    std::string name;
    std::string scene;
    std::string environment;
    std::vector<std::string> options;
};

std::ostream& operator<<(std::ostream& out, const ReferenceCase& test) { return out << test.name; }

const std::vector<ReferenceCase> reference_cases{
    {"cornell",
     "CornellBox/CornellBox-Original.obj",
     "",
     {"--eye=0,1,3.2", "--target=0,1,0", "--fov=40", "--samples=64"}},
    {"lucy",
     "Lucy100k.ply",
     "studio_small_03_1k.hdr",
     {"--eye=500,450,-1100", "--target=0,350,0", "--fov=40", "--clay=0.7", "--samples=128"}},
    {"sponza",
     "sponza/sponza.obj.xz",
     "rooitou_park_1k.hdr",
     {"--eye=-100,20,-3.5", "--target=0,20,-3.5", "--fov=60", "--samples=512"}},
};

fs::path decompress_scene(const fs::path& scene) {
    if (scene.extension() != ".xz") return scene;
    for (const auto& entry : fs::directory_iterator{scene.parent_path()})
        fs::create_symlink(entry, get_scratch_directory() / entry.path().filename());
    fs::path model = get_scratch_directory() / scene.stem();
    write_file_atomically(model, RunningProgram{{"xz", "-dc", scene}}.wait_for_exit().out);
    return model;
}

std::vector<double> compute_block_sums(const FloatImage& image) {
    constexpr int side = 10;
    std::vector<double> sums(image.size.get_area() / side / side);
    for (int y = 0; y < image.size.height; ++y)
        for (int x = 0; x < image.size.width; ++x)
            sums[y / side * (image.size.width / side) + x / side] +=
                image.at(x, y).r + image.at(x, y).g + image.at(x, y).b;
    return sums;
}

double compute_percentile(std::vector<double> values, size_t percent) {
    std::ranges::sort(values);
    return values[values.size() * percent / 100];
}

class Reference : public testing::TestWithParam<std::tuple<ReferenceCase, std::string>> {};

TEST_P(Reference, MatchesWithinTolerance) {
    SKIP_WITHOUT_SHARED_FILES();
    const auto& [test, kernel] = GetParam();
    const fs::path data = get_shared_directory() / "data";
    std::vector<std::string> arguments{
        "render",       decompress_scene(data / "scenes" / test.scene),
        "--kernel",     kernel,
        "--env",        test.environment.empty() ? "none" : data / "environments" / test.environment,
        "--bounces=8",  "--reference",
        "--filter=box", "--size=160x90",
        "-o",           "out.exr"};
    arguments.append_range(test.options);
    const ProcessResult result = run_clview(arguments);
    ASSERT_EQ(result.status, 0) << result.err;

    const FloatImage actual = read_float_image(get_scratch_directory() / "out.exr");
    const FloatImage reference = read_float_image(get_shared_directory() / "reference" / (test.name + ".exr"));
    const glm::dvec3 ratio = compute_mean_color(actual) / compute_mean_color(reference);
    const std::vector<double> expected = compute_block_sums(reference);
    std::vector<double> errors = compute_block_sums(actual);
    for (size_t i = 0; i < errors.size(); ++i)
        errors[i] = std::abs(errors[i] - expected[i]) / (expected[i] + 0.05 * compute_percentile(expected, 50));
    fmt::print("{} {}: means {:.4f} {:.4f} {:.4f}, median error {:.4f}, 95th percentile {:.4f}\n", test.name, kernel,
               ratio.r, ratio.g, ratio.b, compute_percentile(errors, 50), compute_percentile(errors, 95));
    for (int channel = 0; channel < 3; ++channel) EXPECT_NEAR(ratio[channel], 1, 0.02);
    EXPECT_LT(compute_percentile(errors, 50), 0.03);
    EXPECT_LT(compute_percentile(errors, 95), 0.10);
}

TEST(SmallDevice, RendersSponzaAtFullSizeInOneGigabyte) {
    SKIP_WITHOUT_SHARED_FILES();
    const fs::path model = decompress_scene(get_shared_directory() / "data/scenes/sponza/sponza.obj.xz");
    const ProcessResult result =
        run_clview({"render", model, "--device=cpu", "--samples=1", "-o", "out.jpg"}, {{"POCL_MEMORY_LIMIT=1"}});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(read_float_image(get_scratch_directory() / "out.jpg").size, (Size{1920, 1080}));
}

INSTANTIATE_TEST_SUITE_P(Cycles, Reference,
                         testing::Combine(testing::ValuesIn(reference_cases),
                                          testing::Values("megakernel", "wavefront")));

}  // namespace
}  // namespace clview::detail
