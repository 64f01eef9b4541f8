#include <sstream>

#include <glm/geometric.hpp>

#include "job/job_support.h"

namespace clview::detail {
namespace {

const Arguments thumbnail_arguments{"render", "--size", "48x32", "--samples", "4", "--env", "1,1,1"};

std::vector<nlohmann::json> parse_json_lines(const std::string& text) {
    std::vector<nlohmann::json> lines;
    std::istringstream stream{text};
    for (std::string line; std::getline(stream, line);) lines.push_back(nlohmann::json::parse(line));
    return lines;
}

TEST(Batch, MatchesSingleRendersAndSkipsInvalidModels) {
    write_corner_scene("my corner.obj");
    write_cards();
    write_file_atomically(get_scratch_directory() / "bad.ply", "ply\nnonsense");
    const Arguments batch_arguments =
        thumbnail_arguments + Arguments{"--orbit", "30,20", "--each", "-o", "out/{name}.exr"};
    const ProcessResult result =
        run_clview(batch_arguments + Arguments{"absent.obj", "my corner.obj", "bad.ply", "cards.obj"});
    EXPECT_EQ(result.status, 1);
    const std::vector<nlohmann::json> lines = parse_json_lines(result.out);
    ASSERT_EQ(lines.size(), 4U) << result.err;
    EXPECT_THAT(lines[0].value("error", ""), HasSubstr("absent.obj"));
    EXPECT_EQ(lines[1].value("output", ""), "out/my corner.exr");
    EXPECT_EQ(lines[2]["ok"], false);
    EXPECT_EQ(lines[3]["ok"], true);
    for (const std::string name : {"my corner", "cards"}) {
        expect_success(thumbnail_arguments + Arguments{name + ".obj", "--orbit", "30,20", "-o", "alone.exr"});
        EXPECT_EQ(compute_max_difference(read_linear_output("out/" + name + ".exr"), read_linear_output("alone.exr")),
                  0)
            << name;
    }
    EXPECT_EQ(parse_json_lines(run_clview(batch_arguments + Arguments{"absent.obj", "cards.obj", "--shard", "2/2"}).out)
                  .at(0)["file"],
              "cards.obj");
}

TEST(Batch, LoggedCameraMatricesMatchImage) {
    write_cards();
    const ProcessResult result =
        run_clview(thumbnail_arguments + Arguments{"--each", "cards.obj", "--orbit", "40,-25", "--reference",
                                                   "--filter", "box", "-o", "{index}.exr"});
    ASSERT_EQ(result.status, 0) << result.err;
    const nlohmann::json camera = parse_json_lines(result.out).at(0)["camera"];
    const glm::dvec3 back = glm::normalize(
        glm::dvec3{camera["eye"][0].get<double>(), camera["eye"][1].get<double>(), camera["eye"][2].get<double>()});
    EXPECT_NEAR(glm::degrees(std::atan2(back.x, back.z)), 40, 1e-6);
    EXPECT_NEAR(glm::degrees(std::asin(back.y)), -25, 1e-6);

    const FloatImage image = read_linear_output("0.exr");
    const auto get_projected_pixel = [&](double x) {
        glm::dvec3 point;
        for (int row = 0; row < 3; ++row)
            point[row] = x * camera["camera_from_world"][row][0].get<double>() +
                         camera["camera_from_world"][row][3].get<double>();
        const auto get_intrinsic = [&](int row, int column) { return camera["intrinsics"][row][column].get<double>(); };
        return image.at(static_cast<int>(get_intrinsic(0, 2) - get_intrinsic(0, 0) * point.x / point.z),
                        static_cast<int>(get_intrinsic(1, 2) + get_intrinsic(1, 1) * point.y / point.z));
    };
    EXPECT_EQ(get_projected_pixel(-1.05).g, 0);
    EXPECT_EQ(get_projected_pixel(1.05).r, 0);
    EXPECT_NEAR(get_projected_pixel(0).b, 1, 0.01);
}

TEST(Batch, RejectsCollidingOutputsBeforeRendering) {
    write_cards("a/part.obj");
    write_cards("b/part.obj");
    const Arguments batch_arguments =
        thumbnail_arguments + Arguments{"--reference", "--each", "a/part.obj", "b/part.obj", "-o"};
    EXPECT_THAT(expect_exit_status(2, batch_arguments + Arguments{"{name}.png"}),
                HasSubstr("a/part.obj and b/part.obj would both be written to part.png"));
    EXPECT_FALSE(scratch_file_exists("part.png"));
    EXPECT_THAT(expect_exit_status(1, batch_arguments + Arguments{"a/part.obj/{index}.png"}),
                HasSubstr("Cannot write"));
    expect_success(batch_arguments + Arguments{"{folder}-{name}.{ext}.png", "--orbit", "0,90"});
    EXPECT_TRUE(scratch_file_exists("a-part.obj.png") && scratch_file_exists("b-part.obj.png"));
    EXPECT_THAT(expect_exit_status(2, batch_arguments + Arguments{"{index}.png", "--orbit", "0,91"}),
                HasSubstr("elevation from -90 to 90"));
}

}  // namespace
}  // namespace clview::detail
