// Files written by a release must open in every later version. The files under released/ are never regenerated.
#include "job/film_file.h"
#include "job/job_support.h"
#include "settings/view_migration.h"

namespace clview::detail {
namespace {

// The arguments that the corner scene's files were rendered with.
const Arguments released_job{"render",    "corner.obj",
                             "--env",     "1,0.5,0.25",
                             "--eye",     "1,2,4",
                             "--target",  "0,0.5,0",
                             "--fov",     "35",
                             "--bounces", "3",
                             "--set",     "film.exposure=0.5",
                             "--set",     "material.0.color=0.25,0.75,0.25",
                             "--set",     "object.1.scale=0.5"};

class FirstRelease : public testing::Test {
    void SetUp() override {
        fs::copy(get_source_directory() / "tests/job/released/0.1.0", get_scratch_directory(),
                 fs::copy_options::recursive);
    }
};

Arguments list_view_1_options() {
    Arguments options;
    for (const auto& [key, value] : get_view_1_defaults())
        options.append_range(Arguments{"--set", std::string{key}.append("=").append(value)});
    return options;
}

void expect_same_image(const Arguments& from_file, const Arguments& explicit_arguments) {
    expect_success(from_file + Arguments{"-o", "opened.png"});
    expect_success(explicit_arguments + list_view_1_options() + Arguments{"-o", "expected.png"});
    const fs::path opened = get_scratch_directory() / "opened.png", expected = get_scratch_directory() / "expected.png";
    EXPECT_EQ(compute_max_difference(read_byte_image(opened), read_byte_image(expected)), 0);
    EXPECT_EQ(read_png_text(opened), read_png_text(expected));
}

TEST_F(FirstRelease, OpensSavedView) {
    expect_same_image({"render", "view.json"}, released_job + Arguments{"--size", "640x480", "--samples", "2"});
}

TEST_F(FirstRelease, OpensViewEmbeddedInPng) {
    expect_same_image({"render", "picture.png", "corner.obj"},
                      released_job + Arguments{"--size", "12x8", "--samples", "16"});
}

TEST_F(FirstRelease, MergesAndDenoisesFilms) {
    EXPECT_THAT(expect_success({"merge", "part-1.film", "part-2.film", "--reference", "-o", "now.exr"}),
                HasSubstr("12x8, 16 samples"));
    EXPECT_LT(compute_max_difference(read_linear_output("now.exr"), read_linear_output("merged.exr")), 1e-6);
    expect_success({"merge", "part-1.film", "part-2.film", "-o", "denoised.exr"});
    EXPECT_LT(compute_relative_error(read_linear_output("denoised.exr"), read_linear_output("merged.exr")), 0.1);
}

TEST_F(FirstRelease, MergesFilmWithNewShard) {
    expect_success(released_job + Arguments{"--size", "12x8", "--samples", "16", "--shard", "2/2", "-o", "new.film"});
    expect_success({"merge", "part-1.film", "new.film", "--reference", "-o", "now.exr"});
    EXPECT_LT(compute_relative_error(read_linear_output("now.exr"), read_linear_output("merged.exr")), 0.1);
}

TEST_F(FirstRelease, ResumesCheckpoint) {
    EXPECT_THAT(expect_success(released_job + Arguments{"--size", "12x8", "--samples", "5000", "-o", "long.exr"}),
                HasSubstr("Resuming from long.exr.checkpoint, at 4 samples"));
    EXPECT_LT(compute_relative_error(read_linear_output("long.exr"), read_linear_output("merged.exr")), 0.1);
}

// That release ignored the light's range, and omitted scene.camera from the film's view.
TEST_F(FirstRelease, ResolvesButDoesNotExtendFilmWithLightRange) {
    expect_success({"merge", "lamp.film", "-o", "now.exr"});
    expect_success(Arguments{"render", "lamp.gltf", "--size", "12x8", "--samples", "16", "--set", "scene.camera=1",
                             "--shard", "2/2", "-o", "new.film"} +
                   list_view_1_options());
    EXPECT_THAT(expect_exit_status(1, {"merge", "lamp.film", "new.film", "-o", "now.exr"}),
                HasSubstr("the lights' range"));
}

TEST_F(FirstRelease, MissingSettingCountsAsDefault) {
    StoredFilm older = read_film(get_scratch_directory() / "part-1.film");
    older.fingerprint.values.erase("env.rotation");
    write_film(get_scratch_directory() / "older.film", older);
    expect_success({"merge", "older.film", "part-2.film", "-o", "now.exr"});
    older.fingerprint.values.erase("trace.bounces");
    write_film(get_scratch_directory() / "older.film", older);
    EXPECT_THAT(expect_exit_status(1, {"merge", "older.film", "part-2.film", "-o", "now.exr"}),
                HasSubstr("trace.bounces is 3, not 12"));
}

// These files were rendered with the default camera, which did not depend on --fov in that version.
class ReleaseDec4257 : public testing::Test {
    void SetUp() override {
        fs::copy(get_source_directory() / "tests/job/released/dec4257", get_scratch_directory(),
                 fs::copy_options::recursive);
    }
};

const Arguments narrow_corner{"render", "corner.obj", "--env", "1,0.5,0.25", "--fov", "25", "--size", "12x8"};
const Arguments narrow_turntable = narrow_corner + Arguments{"--turntable", "1", "--fps", "3", "--stats", "stats.json"};

TEST_F(ReleaseDec4257, MergesAndResolvesFilms) {
    expect_success({"merge", "part-1.film", "part-2.film", "-o", "both.film"});
    expect_success({"merge", "both.film", "--reference", "-o", "now.exr"});
    EXPECT_LT(compute_max_difference(read_linear_output("now.exr"), read_linear_output("merged.exr")), 1e-6);
    EXPECT_THAT(expect_success({"merge", "both.film", "-o", "denoised.exr"}), HasSubstr("the model is unverified"));
    EXPECT_LT(compute_relative_error(read_linear_output("denoised.exr"), read_linear_output("merged.exr")), 0.1);

    StoredFilm other = read_film(get_scratch_directory() / "part-2.film");
    other.fingerprint.scene_hash = "another hash";
    write_film(get_scratch_directory() / "other.film", other);
    EXPECT_THAT(expect_exit_status(1, {"merge", "part-1.film", "other.film", "-o", "now.exr"}),
                HasSubstr("the scene hash"));
}

TEST_F(ReleaseDec4257, MergesFilmWithMatchingNewShard) {
    const Values stored = read_film_header(get_scratch_directory() / "part-1.film").fingerprint.values;
    const Arguments shard = narrow_corner + Arguments{"--eye",     stored.at("camera.eye"),
                                                      "--target",  stored.at("camera.target"),
                                                      "--samples", "16",
                                                      "--shard",   "2/2",
                                                      "-o",        "new.film"};
    const Arguments merge{"merge", "part-1.film", "new.film", "-o", "now.exr"};
    expect_success(shard);
    EXPECT_THAT(expect_exit_status(1, merge), HasSubstr("material.0.color is unset, not 0.25,0.75,0.25"));
    expect_success(shard + Arguments{"--set", "material.0.color=0.25,0.75,0.25"});
    EXPECT_THAT(expect_success(merge), HasSubstr("the model is unverified"));
    EXPECT_LT(compute_relative_error(read_linear_output("now.exr"), read_linear_output("merged.exr")), 0.1);
}

TEST_F(ReleaseDec4257, ResumesCheckpointWithStoredFraming) {
    const Arguments job = narrow_corner + Arguments{"--samples", "2000", "-o", "long.exr"};
    const std::string stored = read_file(get_scratch_directory() / "long.exr.checkpoint/frame-0.tile-0");
    EXPECT_THAT(expect_success(job + Arguments{"--samples", "1000"}), Not(HasSubstr("Resuming")));
    EXPECT_THAT(expect_success(job + Arguments{"--time", "0.001", "--eye", "1,2,4"}),
                HasSubstr("another job: camera.eye is"));
    EXPECT_THAT(expect_success(job + Arguments{"--time", "0.001"}), HasSubstr("Resuming"));
    EXPECT_EQ(read_file(get_scratch_directory() / "long.exr.checkpoint/frame-0.tile-0"), stored);

    EXPECT_THAT(expect_success(job), testing::AllOf(HasSubstr("the model is unverified"), HasSubstr("Resuming")));
    EXPECT_LT(compute_relative_error(read_linear_output("long.exr"), read_linear_output("long-expected.exr")), 0.02);
    EXPECT_FALSE(scratch_file_exists("long.exr.checkpoint"));
}

TEST_F(ReleaseDec4257, ResumesStlCheckpointWithStoredUpAxis) {
    const Arguments job{"render", "wedge.stl", "--env",     "1,1,1", "--orbit", "30,20",
                        "--size", "12x8",      "--samples", "2000",  "-o",      "wedge.exr"};
    EXPECT_THAT(expect_success(job + Arguments{"--time", "0.001", "--orbit", "40,20"}), Not(HasSubstr("Resuming")));
    EXPECT_THAT(expect_success(job), HasSubstr("Resuming"));
}

TEST_F(ReleaseDec4257, ResumesCheckpointWithStoredLighting) {
    EXPECT_THAT(expect_success({"render", "lamp.gltf", "--size", "12x8", "--samples", "2000", "-o", "lamp.png"}),
                HasSubstr("Resuming"));
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "lamp.png"),
                                     read_byte_image(get_scratch_directory() / "lamp-expected.png")),
              6);
}

// The card's two faces are coincident.
TEST_F(ReleaseDec4257, ResolvesButDoesNotExtendChangedLightTransport) {
    const Arguments job{"render", "card.obj", "--env", "1,1,1", "--size", "12x8"};
    const auto contains_cause = testing::AllOf(HasSubstr("finished but not extended"), HasSubstr("coincident"));
    expect_success(job + Arguments{"--samples", "16", "--shard", "2/2", "-o", "new.film"});
    EXPECT_THAT(expect_exit_status(1, {"merge", "new.film", "card.film", "-o", "now.exr"}), contains_cause);
    expect_success({"merge", "card.film", "-o", "now.exr"});

    EXPECT_THAT(expect_success(job + Arguments{"--samples", "2000", "-o", "card.exr"}),
                testing::AllOf(contains_cause, Not(HasSubstr("Resuming"))));
    expect_success({"merge", "card.exr.checkpoint", "-o", "plain.exr"});
    const StoredFilm stored = read_film(get_scratch_directory() / "card.exr.checkpoint/frame-0.tile-0");
    EXPECT_EQ(compute_max_difference(read_linear_output("plain.exr"), resolve_film(stored.tiles.at(0).film)), 0);
    expect_success({"merge", "card.exr.checkpoint", "card.obj", "--env", "1,1,1", "-o", "denoised.png"});
}

// The default camera no longer frames the stray triangle.
TEST_F(ReleaseDec4257, ResumesTurntableWithStoredFraming) {
    EXPECT_THAT(expect_success({"render", "stray.obj", "--env", "1,1,1", "--size", "12x8", "--samples", "2000",
                                "--turntable", "1", "--fps", "3", "-o", "stray.raw"}),
                HasSubstr("Resuming frame 1"));
}

TEST_F(ReleaseDec4257, ResumesVideo) {
    const Arguments job = narrow_turntable + Arguments{"--samples", "2000", "-o", "turn.raw"};
    expect_success(job + Arguments{"--samples", "1"});
    EXPECT_EQ(read_json_output("stats.json")["resumed_frames"], 0);
    EXPECT_THAT(expect_success(job),
                testing::AllOf(HasSubstr("the model is unverified"), HasSubstr("Resuming frame 1")));
    EXPECT_EQ(read_json_output("stats.json")["resumed_frames"], 1);
    EXPECT_LE(
        compute_max_difference(read_raw_frames("turn.raw", {12, 24}), read_raw_frames("turn-expected.raw", {12, 24})),
        6);
    EXPECT_FALSE(scratch_file_exists("turn.raw.0-2.checkpoint"));
}

TEST_F(ReleaseDec4257, BacksUpFramesWithoutSettings) {
    ASSERT_TRUE(fs::remove(get_scratch_directory() / "turn.raw.0-2.checkpoint/frame-1.tile-0"));
    const std::string frame = read_file(get_scratch_directory() / "turn.raw.0-2.checkpoint/frame-0.png");
    EXPECT_THAT(expect_success(narrow_turntable + Arguments{"--samples", "1", "-o", "turn.raw"}),
                HasSubstr("A backup is kept in"));
    EXPECT_EQ(read_file(get_scratch_directory() / "turn.raw.0-2.checkpoint.unverified/frame-0.png"), frame);
}

TEST_F(ReleaseDec4257, ResumesNumberedFramesAfterPreview) {
    const Arguments job = narrow_turntable + Arguments{"--samples", "500", "-o", "turn-%d.png"};
    const std::string first_frame = read_file(get_scratch_directory() / "turn-0.png");
    expect_success(job + Arguments{"--samples", "1"});
    EXPECT_EQ(read_json_output("stats.json")["resumed_frames"], 0);
    EXPECT_THAT(expect_success(job), HasSubstr("the model is unverified"));
    EXPECT_EQ(read_json_output("stats.json")["resumed_frames"], 1);
    EXPECT_EQ(read_file(get_scratch_directory() / "turn-0.png"), first_frame);
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "turn-2.png"),
                                     read_byte_image(get_scratch_directory() / "turn-expected.png")),
              6);
    EXPECT_FALSE(scratch_file_exists("turn-%d.png.0-2.checkpoint"));
}

TEST_F(ReleaseDec4257, ResumesUserKernelSequence) {
    EXPECT_THAT(
        expect_success({"render", "time.cl", "--size", "1x1", "--frames", "0:199", "--fps", "1", "-o", "time-%d.exr"}),
        HasSubstr("An earlier run had finished 2 of the frames"));
    EXPECT_FALSE(scratch_file_exists("time-%d.exr.0-199.checkpoint"));
}

}  // namespace
}  // namespace clview::detail
