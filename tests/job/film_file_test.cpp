// Film files, shards and merging, through the executable.
#include "job/film_file.h"
#include "core/hash.h"
#include "job/job_support.h"

namespace clview::detail {
namespace {

constexpr float film_rounding = 1e-5F;

Arguments render_shards(const Arguments& options, int count) {
    Arguments films;
    for (int shard = 1; shard <= count; ++shard) {
        const std::string number = std::to_string(shard);
        expect_success(make_corner_render_arguments(
            options + Arguments{"--shard", number + "/" + std::to_string(count), "-o", "{shard}.film"}));
        films.push_back(number + ".film");
    }
    return films;
}

TEST(FilmFile, MergedShardsEqualSingleRender) {
    const Arguments job = unbiased_fixed_sampling + Arguments{"--samples", "20", "--set", "film.exposure=-1"};
    expect_success(make_corner_render_arguments(job + Arguments{"-o", "single.exr"}));
    expect_success(make_corner_render_arguments(job + Arguments{"-o", "single.png"}));
    render_shards(job, 3);
    fs::remove(get_scratch_directory() / "corner.obj");

    EXPECT_THAT(expect_success({"merge", "3.film", "1.film", "-o", "two.film"}),
                HasSubstr("13 of the job's 20 samples; 6 to 12"));
    EXPECT_THAT(expect_success({"merge", "two.film", "2.film", "-o", "merged.exr"}), Not(HasSubstr("missing")));
    EXPECT_LT(compute_max_difference(read_linear_output("merged.exr"), read_linear_output("single.exr")),
              film_rounding);
    expect_success({"merge", "two.film", "2.film", "-o", "merged.png"});
    EXPECT_LE(compute_max_difference(read_byte_image(get_scratch_directory() / "merged.png"),
                                     read_byte_image(get_scratch_directory() / "single.png")),
              1);
    EXPECT_THAT(expect_exit_status(1, {"merge", "two.film", "3.film", "-o", "twice.exr"}),
                HasSubstr("3.film repeats samples 13 to 19 of two.film"));
    EXPECT_FALSE(scratch_file_exists("twice.exr"));
}

TEST(FilmFile, MergeAppliesDenoiserAndShadowCatcher) {
    const Arguments job{"--samples",     "8", "--set", "scene.floor=on", "--set", "env.backdrop=transparent", "--set",
                        "render.tile=32"};
    expect_success(make_corner_render_arguments(job + Arguments{"-o", "single.exr"}));
    expect_success(make_corner_render_arguments(job + Arguments{"--set", "render.tile=0", "-o", "whole.exr"}));
    expect_success(make_corner_render_arguments(job + Arguments{"-o", "all.film"}));
    expect_success({"merge", "all.film", "-o", "merged.exr"});
    EXPECT_LT(compute_max_difference(read_linear_output("merged.exr"), read_linear_output("single.exr")),
              film_rounding);
    expect_success({"merge", "all.film", "--set", "trace.denoise=off", "-o", "noisy.exr"});
    EXPECT_GT(compute_max_difference(read_linear_output("noisy.exr"), read_linear_output("single.exr")), 0.01);

    write_corner_scene("moved/corner.obj");
    fs::remove(get_scratch_directory() / "corner.obj");
    EXPECT_THAT(expect_exit_status(1, {"merge", "all.film", "-o", "a.exr"}),
                HasSubstr("corner.obj, which does not exist"));
    expect_success({"merge", "all.film", "moved/corner.obj", "-o", "moved.exr"});
    EXPECT_EQ(compute_max_difference(read_linear_output("moved.exr"), read_linear_output("merged.exr")), 0);
    write_cards();
    EXPECT_THAT(expect_exit_status(1, {"merge", "all.film", "cards.obj", "-o", "a.exr"}),
                HasSubstr("does not match the films"));
}

TEST(FilmFile, GuidedShardsMatchSingleRenderError) {
    expect_success(
        make_corner_render_arguments({"--reference", "--samples", "2048", "--seed", "1", "-o", "reference.exr"}));
    expect_success(make_corner_render_arguments({"--reference", "--samples", "128", "-o", "single.exr"}));
    expect_success(Arguments{"merge", "-o", "merged.exr"} + render_shards({"--reference", "--samples", "128"}, 2));
    const FloatImage reference = read_linear_output("reference.exr");
    EXPECT_LT(compute_relative_error(read_linear_output("merged.exr"), reference),
              1.15 * compute_relative_error(read_linear_output("single.exr"), reference));
}

TEST(FilmFile, MergeRejectsFingerprintMismatch) {
    const Arguments second{"--samples", "2", "--shard", "2/2", "-o", "b.film"},
        merge{"merge", "a.film", "b.film", "--reference", "-o", "a.exr"};
    expect_success(make_corner_render_arguments({"--samples", "2", "--shard", "1/2", "-o", "a.film"}));
    expect_success(make_corner_render_arguments(second + Arguments{"--bounces", "3"}));
    EXPECT_THAT(expect_exit_status(1, merge),
                HasSubstr("b.film belongs to another job than a.film: trace.bounces is 3, not 12."));
    expect_success(make_corner_render_arguments(second + Arguments{"--set", "film.exposure=2", "--bounces", "12"}));
    expect_success(merge);
    EXPECT_THAT(expect_exit_status(2, merge + Arguments{"--set", "camera.fov=10"}),
                HasSubstr("camera.fov affects the samples"));
    write_file_atomically(get_scratch_directory() / "corner.mtl", "newmtl diffuse\nKd 0.7 0.5 0.4\nKs 0 0 0\n");
    expect_success(make_corner_render_arguments(second));
    EXPECT_THAT(expect_exit_status(1, merge), HasSubstr("the scene hash (model or environment) differs"));
}

TEST(FilmFile, RejectsCorruptFiles) {
    expect_success(make_corner_render_arguments({"--samples", "2", "-o", "good.film"}));
    const std::string good = read_file(get_scratch_directory() / "good.film");
    const auto get_merge_error = [](const std::string& bytes) {
        write_file_atomically(get_scratch_directory() / "bad.film", bytes);
        return expect_exit_status(1, {"merge", "bad.film", "-o", "out.film"});
    };
    EXPECT_THAT(get_merge_error(good.substr(0, good.size() / 2)), HasSubstr("bad.film is corrupt"));
    EXPECT_THAT(get_merge_error("clview film 3" + good.substr(13)), HasSubstr("unsupported film format version"));
    EXPECT_THAT(get_merge_error(""), HasSubstr("not a clview film file"));

    std::string zero_width = good.substr(0, good.size() - 32);
    zero_width.replace(zero_width.find(R"("width":48)"), 10, R"("width":0)");
    EXPECT_THAT(get_merge_error(zero_width + compute_content_hash(zero_width)),
                HasSubstr("header field 'width' is 0; expected an integer from 1 to 16384"));

    // With a recomputed checksum, every header mutation either parses to a valid film or throws Error.
    int rejected_count = 0;
    for (size_t offset = 14; offset < good.find("\"values\""); ++offset) {
        for (const char* text : {"9", "99999", "-", "\""}) {
            const std::string body = good.substr(0, good.size() - 32).replace(offset, 1, text);
            write_file_atomically(get_scratch_directory() / "bad.film", body + compute_content_hash(body));
            try {
                EXPECT_GT(read_film(get_scratch_directory() / "bad.film").tiles.at(0).film.sample_count, 0);
            } catch (const Error&) {
                ++rejected_count;
            }
        }
    }
    EXPECT_GT(rejected_count, 500);
}

TEST(Shard, ReadsShardFromSlurmArray) {
    const auto make_task_options = [](const char* id, const char* low, const char* high, const char* count) {
        const std::string name = "SLURM_ARRAY_TASK_";
        return RunOptions{{name + "ID=" + id, name + "MIN=" + low, name + "MAX=" + high, name + "COUNT=" + count}};
    };
    const Arguments job = make_corner_render_arguments({"--samples", "8", "-o", "{shard}.film"});
    const auto get_sample_range = [](const char* name) {
        return read_film(get_scratch_directory() / name).tiles.at(0).ranges.at(0);
    };
    expect_success(job, make_task_options("2", "1", "4", "4"));
    EXPECT_EQ(get_sample_range("2.film"), (Interval{2, 4}));
    expect_success(job, make_task_options("0", "0", "3", "4"));
    EXPECT_EQ(get_sample_range("0.film"), (Interval{6, 8}));
    EXPECT_THAT(expect_exit_status(2, job + Arguments{"-o", "new-{shard}.film"}, make_task_options("1", "1", "1", "1")),
                HasSubstr("auto/N"));
    expect_success(job + Arguments{"--shard", "auto/4"}, make_task_options("1", "1", "1", "1"));
    EXPECT_EQ(get_sample_range("1.film"), (Interval{0, 2}));

    EXPECT_THAT(expect_exit_status(2, job, {{"SLURM_ARRAY_TASK_ID="}}), HasSubstr("SLURM_ARRAY_TASK_ID is not set"));
    for (const char* bad : {"5/4", "1/0", "1", "-1/4", "", "1/99999999999"})
        EXPECT_THAT(expect_exit_status(2, job + Arguments{"--shard", bad}), HasSubstr("Invalid --shard value")) << bad;
    EXPECT_THAT(expect_exit_status(2, job + Arguments{"--shard", "1/9"}), HasSubstr("too few"));
    EXPECT_THAT(expect_exit_status(2, make_corner_render_arguments({"--shard", "1/2", "-o", "a.png"})),
                HasSubstr("--shard requires a .film output"));
}

TEST(Shard, ResubmittedTasksKeepSampleRanges) {
    const auto make_task_options = [](int id, int low, int high) {
        const auto format_variable = [](const std::string& name, int value) {
            return "SLURM_ARRAY_TASK_" + name + "=" + std::to_string(value);
        };
        return RunOptions{{format_variable("ID", id), format_variable("MIN", low), format_variable("MAX", high),
                           format_variable("COUNT", high - low + 1)}};
    };
    const auto get_range = [](const char* name) {
        return read_film(get_scratch_directory() / name).tiles.at(0).ranges.at(0);
    };
    const Arguments job =
        make_corner_render_arguments(unbiased_fixed_sampling + Arguments{"--samples", "8", "-o", "part-{shard}.film"});
    expect_success(job, make_task_options(2, 1, 4));
    expect_success(job, make_task_options(1, 1, 2));  // it left no film, so only that of task 2 gives the count
    expect_success(job, make_task_options(2, 1, 2));
    expect_success(job, make_task_options(4, 4, 4));
    EXPECT_EQ(get_range("part-1.film"), (Interval{0, 2}));
    EXPECT_EQ(get_range("part-2.film"), (Interval{2, 4}));
    EXPECT_EQ(get_range("part-4.film"), (Interval{6, 8}));

    EXPECT_THAT(expect_exit_status(2, job + Arguments{"--shard", "1/2"}), HasSubstr("holds samples 0 to 1"));
    EXPECT_THAT(expect_exit_status(2, job, make_task_options(5, 1, 8)), HasSubstr("does not match this job array"));
    EXPECT_THAT(expect_exit_status(2, {"merge", "part-1.film", "part-2.film", "-o", "part-1.film"}),
                HasSubstr("would replace"));
    EXPECT_EQ(get_range("part-1.film"), (Interval{0, 2}));

    expect_success(job + Arguments{"--shard", "1/2", "-o", "half.film"});  // it overlaps part-2.film, so it is replaced
    fs::rename(get_scratch_directory() / "half.film", get_scratch_directory() / "part-1.film");
    expect_success(job, make_task_options(1, 1, 4));
    EXPECT_EQ(get_range("part-1.film"), (Interval{0, 2}));

    expect_success(job + Arguments{"--seed", "1"}, make_task_options(1, 1, 2));  // another job
    EXPECT_EQ(get_range("part-1.film"), (Interval{0, 4}));
}

TEST(Shard, PartitionsSequenceFrames) {
    const Arguments job = make_corner_render_arguments(unbiased_fixed_sampling +
                                                       Arguments{"--samples", "2", "--turntable", "1", "--fps", "5"});
    expect_success(job + Arguments{"--shard", "2/2", "-o", "%d.exr"});
    EXPECT_TRUE(!scratch_file_exists("1.exr") && scratch_file_exists("2.exr") && scratch_file_exists("4.exr") &&
                !scratch_file_exists("5.exr"));
    expect_success(job + Arguments{"--shard", "1/2", "-o", "%d.exr"});
    expect_success(job + Arguments{"-o", "all%d.exr"});
    for (const std::string frame : {"0", "1", "2", "3", "4"})
        EXPECT_EQ(
            compute_max_difference(read_linear_output(frame + ".exr"), read_linear_output("all" + frame + ".exr")), 0);

    expect_success({"render", "--kernel", "mandelbrot", "--size", "8x8", "--samples", "1", "--frames", "10:13",
                    "--shard", "2/2", "-o", "%d.png"});
    EXPECT_TRUE(!scratch_file_exists("11.png") && scratch_file_exists("12.png") && scratch_file_exists("13.png"));
}

TEST(NoiseLimit, StopsNearTargetError) {
    expect_success(
        make_corner_render_arguments({"--reference", "--samples", "2048", "--seed", "1", "-o", "reference.exr"}));
    expect_success(make_corner_render_arguments(
        {"--noise", "0.006", "--set", "trace.denoise=off", "--stats", "stats.json", "-o", "a.exr"}));
    EXPECT_LE(read_json_output("stats.json")["noise"], 0.006);
    EXPECT_GT(read_json_output("stats.json")["samples"], 16);
    const double error = compute_relative_error(read_linear_output("a.exr"), read_linear_output("reference.exr"));
    EXPECT_LT(error, 0.006 * 1.1);
    EXPECT_GT(error, 0.006 / 2);
    EXPECT_THAT(expect_success(make_corner_render_arguments({"--noise", "0.0001", "--samples", "24", "-o", "a.exr"})),
                HasSubstr("24 samples"));
}

}  // namespace
}  // namespace clview::detail
