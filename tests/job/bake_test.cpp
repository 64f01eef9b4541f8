#include <numbers>

#include "io/gltf_file.h"
#include "job/job_support.h"

namespace clview::detail {
namespace {

constexpr double bake_pi = std::numbers::pi;

// A floor from -1 to 1, mapped to the left half of the UV square with x to the right and z downwards. A black square of
// the same size, without UVs, is at height 1.
void write_canopy(const std::string& uvs = "vt 0 0\nvt 0.5 0\nvt 0.5 1\nvt 0 1\n") {
    write_file_atomically(get_scratch_directory() / "canopy.mtl",
                          "newmtl paint\nKd 0.8 0.4 0.2\nKs 0 0 0\nnewmtl soot\nKd 0 0 0\nKs 0 0 0\n");
    write_file_atomically(get_scratch_directory() / "canopy.obj", "mtllib canopy.mtl\n" + uvs + R"(o floor
usemtl paint
v -1 0 1
v 1 0 1
v 1 0 -1
v -1 0 -1
f 1/1 2/2 3/3 4/4
o roof
usemtl soot
v -1 1 1
v 1 1 1
v 1 1 -1
v -1 1 -1
f 5 6 7 8
)");
}

// The view factor from a point to a parallel rectangle at height 1 that has a corner above it.
double compute_corner_view_factor(double a, double b) {
    const double over_a = std::hypot(a, 1.0), over_b = std::hypot(b, 1.0);
    return (a / over_a * std::atan(b / over_a) + b / over_b * std::atan(a / over_b)) / (2 * bake_pi);
}

// The RMS error over the floor between `channel` / `scale` and the analytic visibility of the environment.
double compute_floor_error(const FloatImage& map, int channel, double scale) {
    double total = 0;
    for (int i = 0; i < 32 * 32; ++i) {
        const int column = i % 32, row = i / 32;
        const double x = (column + 0.5) / 16, z = (row + 0.5) / 16;
        const double visibility = 1 - compute_corner_view_factor(x, z) - compute_corner_view_factor(2 - x, z) -
                                  compute_corner_view_factor(x, 2 - z) - compute_corner_view_factor(2 - x, 2 - z);
        total += std::pow(map.at(column, row)[channel] / scale - visibility, 2);
    }
    return std::sqrt(total / (32 * 32));
}

FloatImage run_bake(const Arguments& options) {
    expect_success(
        Arguments{"bake", "canopy.obj", "--size", "64x32", "--samples", "1024", "--env", "2,2,2", "-o", "map.exr"} +
        options);
    return read_linear_output("map.exr");
}

TEST(Bake, AllModesMatchAnalyticViewFactor) {
    write_canopy();
    EXPECT_LT(compute_floor_error(run_bake({"--mode", "ao"}), 0, 1), 0.01);
    EXPECT_LT(compute_floor_error(run_bake({"--mode", "irradiance"}), 1, 2 * bake_pi), 0.01);
    EXPECT_LT(compute_floor_error(run_bake({"--mode", "lightmap"}), 2, 2), 0.01);
    EXPECT_LT(compute_floor_error(run_bake({"--mode", "full"}), 1, 2 * 0.4), 0.01);
    EXPECT_NEAR(run_bake({"--mode", "ao", "--distance", "0.9"}).at(16, 16).r, 1, 1e-5);
    // Within a distance d, the roof fills a cone whose view factor is 1 - 1 / d^2.
    EXPECT_NEAR(run_bake({"--mode", "ao", "--distance", "1.2"}).at(16, 16).r, 1 / 1.44, 0.02);
}

TEST(Bake, DilatesUvIslandsByPadding) {
    write_canopy("vt 1 -1\nvt 1.5 -1\nvt 1.5 0\nvt 1 0\n");  // UVs wrap
    const FloatImage map = run_bake({"--mode", "ao", "--padding", "3"});
    EXPECT_LT(compute_floor_error(map, 0, 1), 0.01);
    EXPECT_EQ(map.at(34, 9), map.at(31, 9));
    EXPECT_EQ(map.at(35, 9), glm::vec4{0});
}

TEST(Bake, SupportsDenoisingAndShards) {
    write_canopy();
    const Arguments low_sample_options{"--mode", "lightmap", "--samples", "8", "--set", "trace.learn=off"};
    const double noisy = compute_floor_error(run_bake(low_sample_options), 0, 2);
    const FloatImage denoised = run_bake(low_sample_options + Arguments{"--denoise"});
    EXPECT_LT(compute_floor_error(denoised, 0, 2), noisy / 2);

    const FloatImage unsharded = run_bake(low_sample_options);
    for (const char* shard : {"1/2", "2/2"})
        run_bake(low_sample_options + Arguments{"--shard", shard, "-o", "{shard}.film"});
    expect_success({"merge", "1.film", "2.film", "-o", "merged.exr"});
    EXPECT_LT(compute_max_difference(read_linear_output("merged.exr"), unsharded), 1e-5);
}

TEST(Bake, UsesSelectedUvSetAndOrientation) {
    GltfFile file;
    file.get_primitive()["attributes"]["TEXCOORD_1"] = file.add_float_accessor("VEC2", 3, {0, 0, 1, 0, 0, 1});
    write_file_atomically(get_scratch_directory() / "a.gltf", file.serialize_json());
    const Arguments bake{"bake",  "a.gltf",    "--mode", "ao",        "--clay", "0.5", "--size",
                         "16x16", "--samples", "1",      "--padding", "0",      "-o",  "a.exr"};
    EXPECT_THAT(expect_exit_status(1, bake), HasSubstr("Try --uv 1"));
    expect_success(bake + Arguments{"--uv", "1"});
    EXPECT_EQ(read_linear_output("a.exr").at(2, 2), glm::vec4{1});
    EXPECT_EQ(read_linear_output("a.exr").at(13, 13), glm::vec4{0});
}

TEST(Bake, ReportsMissingAndOverlappingUvs) {
    const Arguments bake{"bake", "canopy.obj", "--size", "16x16", "--samples", "1", "-o", "a.png"};
    write_canopy();
    EXPECT_THAT(expect_success(bake), HasSubstr("UV set 0 is missing on 'roof', which will not be baked"));
    EXPECT_THAT(expect_exit_status(1, bake + Arguments{"--object", "roof"}),
                HasSubstr("UV set 0 is missing on 'roof'."));
    EXPECT_THAT(expect_exit_status(2, bake + Arguments{"--object", "wall"}),
                HasSubstr("Its objects are 'floor', 'roof'."));
    write_canopy("vt 0 0\nvt 1 0\nvt 1 1\nvt 1 0\n");
    EXPECT_THAT(expect_exit_status(1, bake),
                testing::ContainsRegex("overlaps in .*% of its texels, for example on 'floor'"));
    expect_success(bake + Arguments{"--allow-overlap"});
    write_canopy("vt 0 0\nvt 5000 0\nvt 5000 5000\nvt 0 5000\n");
    EXPECT_THAT(expect_exit_status(1, bake), HasSubstr("tile a texture"));
    write_canopy("vt 0 0\nvt 0 0\nvt 0 0\nvt 0 0\n");
    EXPECT_THAT(expect_exit_status(1, bake), HasSubstr("has zero area"));
}

}  // namespace
}  // namespace clview::detail
