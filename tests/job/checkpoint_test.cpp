// Resuming renders after a signal or a device failure.
#include <csignal>
#include <set>

#include <fmt/core.h>

#include "job/film_file.h"
#include "job/job_support.h"

namespace clview::detail {
namespace {

const Arguments frequent_checkpoints{"--set", "render.checkpoint=0.001"};

int count_stored_samples(const std::string& path) {
    return read_film_header(get_scratch_directory() / path).tiles.begin()->second.film.sample_count;
}

std::set<std::string> list_scratch_names() {
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator{get_scratch_directory()})
        names.insert(entry.path().filename());
    return names;
}

TEST(Checkpoint, ResumesAfterSigkillWithSameImage) {
    const Arguments job = make_corner_render_arguments(unbiased_fixed_sampling + frequent_checkpoints +
                                                       Arguments{"--samples", "3000", "--set", "render.tile=32"});
    expect_success(job + Arguments{"-o", "whole.exr"});
    const Arguments resume_arguments = job + Arguments{"--stats", "stats.json", "-o", "a.exr"};
    ASSERT_EQ(run_and_signal_on_file(resume_arguments, "a.exr.checkpoint/frame-0.tile-1", SIGKILL).status,
              128 + SIGKILL);
    EXPECT_FALSE(scratch_file_exists("a.exr"));
    EXPECT_THAT(expect_success(resume_arguments), HasSubstr("Resuming from a.exr.checkpoint"));
    EXPECT_EQ(read_json_output("stats.json")["resumed_samples"], 3000);  // all of the first tile's
    EXPECT_LT(compute_max_difference(read_linear_output("a.exr"), read_linear_output("whole.exr")), 1e-5);
    EXPECT_THAT(list_scratch_names(),
                testing::UnorderedElementsAre("corner.obj", "corner.mtl", "whole.exr", "a.exr", "stats.json"));
}

TEST(Checkpoint, WritesPartialImageOnSignal) {
    expect_success(make_corner_render_arguments({"--samples", "64", "-o", "reference.exr"}));
    const Arguments long_job =
        make_corner_render_arguments(frequent_checkpoints + Arguments{"--samples", "16000000", "-o", "a.exr"});
    for (const int signal : {SIGINT, SIGTERM}) {
        fs::remove(get_scratch_directory() / "a.exr");
        fs::remove_all(get_scratch_directory() / "a.exr.checkpoint");
        const ProcessResult result = run_and_signal_on_file(long_job, "a.exr.checkpoint/frame-0.tile-0", signal);
        EXPECT_EQ(result.status, 128 + signal);
        EXPECT_THAT(result.err, HasSubstr("The same command resumes from a.exr.checkpoint"));
        EXPECT_LT(compute_relative_error(read_linear_output("a.exr"), read_linear_output("reference.exr")), 0.1);
    }
}

TEST(Checkpoint, ResumesOnlyWithMatchingFingerprint) {
    const Arguments job = make_corner_render_arguments(unbiased_fixed_sampling + frequent_checkpoints +
                                                       Arguments{"--samples", "400", "-o", "a.exr"});
    const fs::path tile_path = get_scratch_directory() / "a.exr.checkpoint/frame-0.tile-0";
    // 60 launches are enough to write a checkpoint, but not to finish the image.
    const Arguments large = job + Arguments{"--size", "128x96"};
    EXPECT_THAT(expect_exit_status(1, large, inject_device_loss(0, 60)), HasSubstr("CL_OUT_OF_RESOURCES"));
    const std::string bytes = read_file(tile_path);
    const auto rerun = [&](const Arguments& change, const std::string& checkpoint) {
        fs::remove_all(tile_path.parent_path());
        fs::create_directories(tile_path.parent_path());
        write_file_atomically(tile_path, checkpoint);
        return run_clview(large + change, inject_device_loss(0, 20)).err;
    };
    EXPECT_THAT(rerun({"--seed", "1"}, bytes),
                HasSubstr("another job: trace.seed is 0, not 1. Starting from sample 0."));
    EXPECT_THAT(rerun({}, bytes.substr(0, 9999)), HasSubstr("corrupt"));
    EXPECT_THAT(rerun({"--set", "film.exposure=1"}, bytes), HasSubstr("Resuming"));
    write_file_atomically(get_scratch_directory() / "corner.mtl", "newmtl diffuse\nKd 0.7 0.5 0.4\nKs 0 0 0\n");
    EXPECT_THAT(rerun({}, bytes), HasSubstr("the scene hash (model or environment) differs"));
}

const std::string first_tile = "a.exr.checkpoint/frame-0.tile-0";

TEST(Checkpoint, SurvivesOtherJobsWithSameOutput) {
    const Arguments job =
        make_corner_render_arguments(frequent_checkpoints + Arguments{"--samples", "16000000", "-o", "a.exr"});
    run_and_signal_on_file(job, first_tile, SIGTERM);
    const std::string stored = read_file(get_scratch_directory() / first_tile);
    const int samples = count_stored_samples(first_tile);

    run_and_signal_on_file(job + Arguments{"--seed", "1"}, "a.exr.checkpoint/job-2/frame-0.tile-0", SIGTERM);
    EXPECT_THAT(expect_success(job + Arguments{"--samples", "2", "--seed", "2"}), HasSubstr("That checkpoint is kept"));
    expect_success(job + Arguments{"--samples", "2", "--set", "render.checkpoint=0"});
    fs::rename(get_scratch_directory() / "corner.mtl", get_scratch_directory() / "moved.mtl");
    expect_success(job + Arguments{"--samples", "2"});
    fs::rename(get_scratch_directory() / "moved.mtl", get_scratch_directory() / "corner.mtl");
    EXPECT_EQ(read_file(get_scratch_directory() / first_tile), stored);
    EXPECT_TRUE(scratch_file_exists("a.exr.checkpoint/job-2/frame-0.tile-0"));

    // A shorter render of the same job adds samples, and keeps the checkpoint for the longer one.
    const std::string messages = expect_success(job + Arguments{"--samples", std::to_string(samples + 2)});
    EXPECT_THAT(messages, HasSubstr(fmt::format("at {} samples", samples)));
    EXPECT_THAT(messages, HasSubstr("a.exr.checkpoint is kept"));
    EXPECT_EQ(count_stored_samples(first_tile), samples + 2);
    EXPECT_THAT(expect_success(job + Arguments{"--samples", "1"}), HasSubstr("more than the 1 of this render"));
    EXPECT_THAT(expect_success(job + Arguments{"--time", "0.001"}),
                HasSubstr(fmt::format("at {} samples", samples + 2)));
    EXPECT_THAT(expect_success(job + Arguments{"--time", "0.001", "--seed", "1"}), HasSubstr("Resuming"));

    const int final_samples = count_stored_samples(first_tile);
    EXPECT_THAT(expect_success({"merge", "a.exr.checkpoint", "-o", "merged.exr"}),
                HasSubstr(fmt::format("48x32, {} samples", final_samples)));
}

TEST(Checkpoint, ResumesWithMoreSamplesAndDenoiser) {
    const Arguments job = make_corner_render_arguments(
        frequent_checkpoints +
        Arguments{"--size", "128x16", "--set", "trace.learn=off", "--set", "render.tile=64", "--stats", "stats.json"});
    expect_success(job + Arguments{"--samples", "500", "-o", "whole.exr"});
    run_and_signal_on_file(job + Arguments{"--samples", "400", "--set", "trace.denoise=off", "-o", "a.exr"},
                           "a.exr.checkpoint/frame-0.tile-0", SIGTERM);
    expect_success({"merge", "a.exr.checkpoint", "--set", "trace.denoise=on", "-o", "merged.exr"});
    EXPECT_TRUE(
        std::isfinite(compute_relative_error(read_linear_output("merged.exr"), read_linear_output("whole.exr"))));
    expect_success(job + Arguments{"--samples", "500", "-o", "a.exr"});
    EXPECT_GT(read_json_output("stats.json")["resumed_samples"], 0);
    EXPECT_EQ(read_json_output("stats.json")["samples"], 500);
    EXPECT_LT(compute_relative_error(read_linear_output("a.exr"), read_linear_output("whole.exr")), 0.01);
    EXPECT_FALSE(scratch_file_exists("a.exr.checkpoint"));
}

TEST(Checkpoint, ResumesShardWithHigherSampleCount) {
    const Arguments job =
        make_corner_render_arguments(frequent_checkpoints + Arguments{"--shard", "2/2", "-o", "a.film"});
    run_and_signal_on_file(job + Arguments{"--samples", "1000"}, "a.film.checkpoint/frame-0.tile-0", SIGKILL);
    EXPECT_THAT(expect_success(job + Arguments{"--samples", "1200"}), HasSubstr("Resuming"));
    EXPECT_EQ(read_film(get_scratch_directory() / "a.film").tiles.at(0).ranges.at(0), (Interval{600, 1200}));
    EXPECT_FALSE(scratch_file_exists("a.film.checkpoint"));
}

TEST(Checkpoint, PartialOutputNeverReplacesFinishedOutput) {
    for (const std::string name : {"a.png", "a.film"}) {
        const Arguments job =
            make_corner_render_arguments(frequent_checkpoints + Arguments{"--samples", "16000000", "-o", name});
        const fs::path output = get_scratch_directory() / name;
        run_and_signal_on_file(job, name + ".checkpoint/frame-0.tile-0", SIGINT);
        const std::string unfinished = read_file(output);
        run_and_signal_on_file(job + Arguments{"--seed", "1"}, name + ".checkpoint/job-2/frame-0.tile-0", SIGINT);
        EXPECT_NE(read_file(output), unfinished);

        expect_success(job + Arguments{"--samples", "2", "--seed", "2"});
        const std::string finished = read_file(output);
        const ProcessResult result =
            run_and_signal_on_file(job + Arguments{"--seed", "3"}, name + ".checkpoint/job-3/frame-0.tile-0", SIGINT);
        EXPECT_THAT(result.err, HasSubstr("Wrote " + name + ".checkpoint/partial."));
        EXPECT_EQ(read_file(output), finished);
    }
}

TEST(Checkpoint, RestoresFramesOverwrittenByPreview) {
    const Arguments job = make_corner_render_arguments(
        unbiased_fixed_sampling + frequent_checkpoints +
        Arguments{"--samples", "1500", "--turntable", "1", "--fps", "2", "--stats", "stats.json", "-o", "%d.exr"});
    run_and_signal_on_file(job, "%d.exr.0-1.checkpoint/frame-1.tile-0", SIGTERM);
    const std::string first_frame = read_file(get_scratch_directory() / "0.exr");
    expect_success(job + Arguments{"--samples", "1"});
    expect_success(job + Arguments{"--samples", "1", "--set", "render.checkpoint=0"});
    EXPECT_NE(read_file(get_scratch_directory() / "0.exr"), first_frame);
    fs::copy(get_scratch_directory() / "%d.exr.0-1.checkpoint", get_scratch_directory() / "copy");

    EXPECT_THAT(expect_success(job), HasSubstr("Resuming frame 1"));
    EXPECT_EQ(read_json_output("stats.json")["resumed_frames"], 1);
    EXPECT_EQ(read_file(get_scratch_directory() / "0.exr"), first_frame);
    EXPECT_FALSE(scratch_file_exists("%d.exr.0-1.checkpoint"));

    // Only the unfinished frame has samples to continue from.
    fs::rename(get_scratch_directory() / "copy", get_scratch_directory() / "%d.exr.0-1.checkpoint");
    EXPECT_THAT(expect_success(job + Arguments{"--samples", "1501"}), HasSubstr("Resuming frame 1"));
    EXPECT_EQ(read_json_output("stats.json")["resumed_frames"], 0);
    EXPECT_FALSE(scratch_file_exists("%d.exr.0-1.checkpoint"));
}

TEST(Checkpoint, SurvivesWriteErrors) {
    const Arguments job = make_corner_render_arguments(unbiased_fixed_sampling + frequent_checkpoints +
                                                       Arguments{"--samples", "2000", "-o", "a.exr"});
    {
        RunningProgram program{Arguments{get_clview_executable()} + job};
        ASSERT_TRUE(wait_until([] { return scratch_file_exists("a.exr.checkpoint/frame-0.tile-0"); }));
        fs::create_directory(get_scratch_directory() / "a.exr");
        EXPECT_THAT(program.wait_for_exit().err, HasSubstr("Cannot write a.exr"));
    }
    EXPECT_THAT(expect_exit_status(1, job), Not(HasSubstr("Resuming")));  // fails before rendering
    fs::remove(get_scratch_directory() / "a.exr");
    EXPECT_THAT(expect_success(job), HasSubstr("Resuming"));

    write_file_atomically(get_scratch_directory() / "a.exr.checkpoint", "a file of the user's");
    EXPECT_THAT(expect_success(job), HasSubstr("Continuing without this checkpoint"));
    EXPECT_TRUE(scratch_file_exists("a.exr.checkpoint"));
}

TEST(Checkpoint, SceneSequenceSkipsFinishedFrames) {
    const Arguments job =
        make_corner_render_arguments(unbiased_fixed_sampling + Arguments{"--samples", "300", "--turntable", "1",
                                                                         "--fps", "8", "--stats", "stats.json"});
    expect_success(job + Arguments{"-o", "whole.raw"});
    ASSERT_EQ(
        run_and_signal_on_file(job + Arguments{"-o", "a.raw"}, "a.raw.0-7.checkpoint/frame-1.done", SIGTERM).status,
        128 + SIGTERM);
    EXPECT_FALSE(scratch_file_exists("a.raw"));
    expect_success(job + Arguments{"-o", "a.raw"});
    EXPECT_GE(read_json_output("stats.json")["resumed_frames"], 1);
    EXPECT_LE(
        compute_max_difference(read_raw_frames("a.raw", {48, 8 * 32}), read_raw_frames("whole.raw", {48, 8 * 32})), 1);

    const Arguments numbered = job + Arguments{"-o", "%d.png"};
    ASSERT_EQ(run_and_signal_on_file(numbered, "%d.png.0-7.checkpoint/frame-2.done", SIGKILL).status, 128 + SIGKILL);
    const auto written = fs::last_write_time(get_scratch_directory() / "0.png");
    write_file_atomically(get_scratch_directory() / "1.png", "corrupt");
    expect_success(numbered);
    EXPECT_EQ(fs::last_write_time(get_scratch_directory() / "0.png"), written);
    EXPECT_EQ(read_byte_image(get_scratch_directory() / "1.png").size, (Size{48, 32}));
    EXPECT_FALSE(scratch_file_exists("%d.png.0-7.checkpoint"));

    run_and_signal_on_file(numbered, "%d.png.0-7.checkpoint/frame-0.done", SIGKILL);
    expect_success(numbered + Arguments{"--set", "film.exposure=1"});
    EXPECT_EQ(read_json_output("stats.json")["resumed_frames"], 0);
}

TEST(Checkpoint, UserKernelSequenceSkipsFinishedFrames) {
    write_file_atomically(get_scratch_directory() / "k.cl",
                          "kernel void k(global float4* out, float time) { out[0] = time; }");
    const Arguments job{"render", "k.cl", "--size", "1x1", "--frames", "0:599", "--fps", "1", "-o", "%d.exr"};
    ASSERT_EQ(run_and_signal_on_file(job, "%d.exr.0-599.checkpoint/frame-1.done", SIGTERM).status, 128 + SIGTERM);
    EXPECT_THAT(expect_success(job), HasSubstr("An earlier run had finished"));
    EXPECT_EQ(read_linear_output("599.exr").at(0, 0).r, 599);
    EXPECT_FALSE(scratch_file_exists("%d.exr.0-599.checkpoint"));
}

}  // namespace
}  // namespace clview::detail
