#include <sys/stat.h>

#include <fmt/core.h>
#include <glm/gtc/matrix_transform.hpp>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "io/image/image_file.h"

#include "models.h"
#include "scene/framing.h"
#include "support/program.h"

namespace clview::detail {
namespace {

std::string make_obj_triangle(int height) { return fmt::format("v 0 0 0\nv 1 0 0\nv 0 {} 0\nf 1 2 3\n", height); }

TEST(Model, MergingOffsetsMaterialAndTextureIndices) {
    std::vector<fs::path> files;
    for (const u8 level : {10, 20}) {
        write_image(get_scratch_directory() / fmt::format("{}.png", level), ByteImage{{1, 1}, glm::u8vec4{level}});
        write_test_file(fmt::format("{}.mtl", level), fmt::format("newmtl m\nmap_Kd {}.png", level));
        files.push_back(write_test_file(fmt::format("{}.obj", level),
                                        fmt::format("mtllib {}.mtl\nusemtl m\n", level) + make_obj_triangle(level)));
    }
    const Scene scene = load_model(files).scene;
    EXPECT_EQ(compute_total_area(scene), 15);
    EXPECT_EQ(scene.images.at(scene.materials.at(scene.instances.at(1).material).base_color_map.image)->at(0, 0).r, 20);
}

TEST(Model, MergesMeshSequenceWithStaticModel) {
    for (const int number : {8, 9, 10, 100})
        write_test_file(fmt::format("fluid{}.obj", number), make_obj_triangle(number));
    const Model model =
        load_model({get_scratch_directory() / "fluid%d.obj", write_test_file("floor.obj", make_obj_triangle(1))},
                   {.sequence_fps = 10});
    EXPECT_DOUBLE_EQ(model.clips.at(0).seconds, 0.4);
    for (const auto& [seconds, height] : {std::pair{0.0, 8}, {0.3, 100}, {0.25, 10}, {0.1, 9}, {7.0, 100}}) {
        const Scene scene = model.pose(0, seconds);
        EXPECT_EQ(compute_world_bounds(scene).high.y, height);
        EXPECT_EQ(scene.meshes.at(1), model.scene.meshes.at(1));
    }
}

TEST(Model, MaterialIndicesAreStableInSequence) {
    write_test_file("1.obj", "usemtl foam\n" + obj_triangle + "usemtl water\nf 3 2 1");
    write_test_file("2.obj", "usemtl spray\n" + obj_triangle + "usemtl water\nf 3 2 1\nusemtl foam\nf 1 2 3");
    EXPECT_THAT(get_names(load_model({get_scratch_directory() / "%d.obj"}).pose(0, 1).materials),
                ElementsAre("foam", "water", "spray"));
}

TEST(Model, SequenceReleasesPastFrames) {
    for (int number = 0; number < 10; ++number) write_test_file(fmt::format("{:03}.obj", number), obj_triangle);
    const Model model = load_model({get_scratch_directory() / "%03d.obj"}, {.sequence_fps = 1});
    const std::weak_ptr<const Mesh> early = model.pose(0, 1).meshes.at(0);
    model.pose(0, 2);
    EXPECT_TRUE(wait_until([&] { return early.expired(); }));
}

TEST(Model, ReportsMonotonicProgressAndHonorsStopRequest) {
    const fs::path file = write_test_file("a.obj", obj_triangle + std::string(4'000'000, '\n'));
    std::vector<float> progress_values;
    load_model({file}, {.on_progress = [&](float fraction) { progress_values.push_back(fraction); }});
    EXPECT_TRUE(progress_values.size() > 3 && std::ranges::is_sorted(progress_values) && progress_values.back() <= 1);
    std::stop_source stop;
    EXPECT_THROW(
        load_model({file}, {.on_progress = [&](float /*fraction*/) { stop.request_stop(); }, .stop = stop.get_token()}),
        CancelledError);
}

TEST(Model, FifoTextureDoesNotBlock) {
    ASSERT_EQ(mkfifo((get_scratch_directory() / "a.png").c_str(), 0600), 0);
    write_test_file("a.mtl", "newmtl m\nmap_Kd a.png");
    EXPECT_THAT(load_model_from_bytes("a.obj", "mtllib a.mtl\nusemtl m\n" + obj_triangle).warnings,
                ElementsAre(HasSubstr("not a regular file")));
}

TEST(Framing, DefaultCameraFitsModelToImage) {
    Scene scene = load_model({}).scene;
    scene.cameras.clear();
    for (const double aspect : {0.5, 2.0}) {
        const Camera camera = make_default_camera(scene, aspect);
        const glm::dmat4 clip_from_world =
            glm::perspective(glm::radians(double{camera.fov_y_degrees}), aspect, 0.1, 1.0) *
            glm::lookAt(camera.eye, camera.target, camera.up);
        double max_ndc_extent = 0;
        for (const glm::dvec3 vertex : get_world_vertices(scene)) {
            const glm::dvec4 clip = clip_from_world * glm::dvec4{vertex, 1};
            max_ndc_extent = std::max({max_ndc_extent, std::abs(clip.x / clip.w), std::abs(clip.y / clip.w)});
        }
        EXPECT_TRUE(max_ndc_extent > 0.8 && max_ndc_extent < 1) << max_ndc_extent;
    }
}

TEST(Info, ReportsPrimitiveCountsAndWarnings) {
    write_test_file("a.obj", "mtllib missing.mtl\n" + obj_triangle + "l 1 2 3\np 1");
    const auto info = nlohmann::json::parse(run_clview({"info", "a.obj", "--json"}).out);
    EXPECT_EQ(info["triangles"], 1);
    EXPECT_EQ(info["lines"], 2);
    EXPECT_EQ(info["points"], 1);
    EXPECT_THAT(run_clview({"info", "a.obj"}).out, HasSubstr("missing.mtl is missing"));
    const ProcessResult missing = run_clview({"info", "b.obj"});
    EXPECT_EQ(missing.status, 1);
    EXPECT_THAT(missing.err, HasSubstr("b.obj: no such file"));
}

// Paths and triangle counts, parsed from the README of the public data.
std::vector<std::pair<fs::path, u64>> list_public_models() {
    std::vector<std::pair<fs::path, u64>> models;
    const std::string readme = read_file(get_shared_directory() / "data/README.md");
    fs::path directory;
    for (const std::string_view line : split_text(readme, "\n")) {
        if (line.starts_with("## ")) directory = get_shared_directory() / "data" / line.substr(3);
        if (!line.starts_with("| `")) continue;
        const fs::path file = directory / split_text(line, "`").at(1);
        std::string count{split_text(line, "|").at(2)};
        std::erase(count, ',');
        // The table counts each of this file's 43 shape nodes once, but 104 transform nodes instance them.
        if (file.filename() == "test_multiple_model_scene.vox") count = "60196";
        if (is_model_file(file)) models.emplace_back(file, std::stoull(count));
    }
    return models;
}

TEST(PublicModels, LoadWithExpectedTriangleCounts) {
    SKIP_WITHOUT_SHARED_FILES();
    ASSERT_GT(list_public_models().size(), 60);
    for (const auto& [file, triangles] : list_public_models()) {
        Scene scene = load_model({file}).scene;
        EXPECT_GT(count_triangles(scene), 0) << file;
        std::erase_if(scene.instances, [&](const Instance& instance) {
            return scene.meshes[instance.mesh]->point_count + scene.meshes[instance.mesh]->line_count > 0;
        });
        // Voxel faces are merged, so the area is compared: two triangles of the count cover a unit square.
        EXPECT_EQ(file.extension() == ".vox" ? std::llround(2 * compute_total_area(scene)) : count_triangles(scene),
                  triangles)
            << file;
    }
}

}  // namespace
}  // namespace clview::detail
