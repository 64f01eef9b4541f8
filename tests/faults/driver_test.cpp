// Under any driver fault, clview produces either the correct image or an error message.
#include "support/faults.h"

#include <list>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "io/image/image_file.h"
#include "support/program.h"
#include "support/small_scene.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;
using Arguments = std::vector<std::string>;

ProcessResult render_with_faults(const Arguments& faults, Arguments arguments, const std::string& output = "out.exr") {
    fs::remove(get_scratch_directory() / output);
    arguments.insert(arguments.begin(), {"render", "--device", "cpu", "--stats", "stats.json", "-o", output});
    return run_clview(arguments, {make_fault_environment(faults)});
}

FloatImage render_image_with_faults(const Arguments& faults, const Arguments& arguments) {
    const ProcessResult result = render_with_faults(faults, arguments);
    if (result.status != 0) throw std::runtime_error{result.err};
    return read_float_image(get_scratch_directory() / "out.exr");
}

Arguments make_small_scene_arguments() { return make_cards_arguments({"--size", "16x16", "--samples", "1"}); }

// A user kernel with a struct argument, an image, a buffer and a film.
Arguments make_small_kernel_arguments() {
    write_file_atomically(get_scratch_directory() / "k.cl", R"(typedef struct { float level; } Look;
kernel void k(write_only image2d_t out, global float* unused, Look look, int sample) {
    write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), look.level);
})");
    return {"k.cl", "--size", "4x4", "--samples", "1", "--set", "look.level=0.5"};
}

// Runs once per call of the kind that `fault` names, failing that call. Returns the number of calls.
int inject_fault_at_each_call(const std::string& fault, const Arguments& arguments) {
    for (int call = 1;; ++call) {
        const ProcessResult result = render_with_faults({fault + "=" + std::to_string(call)}, arguments);
        const bool injected = !read_file(get_fault_log_path()).empty();
        EXPECT_EQ(result.status, injected ? 1 : 0) << fault << " " << call << ": " << result.err;
        EXPECT_NE(fs::exists(get_scratch_directory() / "out.exr"), injected) << fault << " " << call;
        if (!injected) return call - 1;
        EXPECT_THAT(result.err, HasSubstr("OpenCL could not")) << fault << " " << call;
    }
}

TEST(Faults, ReportsEachAllocationFailure) {
    EXPECT_GT(inject_fault_at_each_call("FAULT_ALLOCATION", make_small_scene_arguments()), 10);
    EXPECT_GT(inject_fault_at_each_call("FAULT_ALLOCATION", make_small_kernel_arguments()), 5);
}

TEST(Faults, ReportsEachLaunchFailure) {
    EXPECT_GT(inject_fault_at_each_call("FAULT_LAUNCH", make_small_scene_arguments()), 5);
    EXPECT_GT(inject_fault_at_each_call("FAULT_LAUNCH", make_small_kernel_arguments()), 5);
}

TEST(Faults, DeviceCheckReportsLaunchFailure) {
    const ProcessResult result = run_clview({"devices", "--check"}, {make_fault_environment({"FAULT_LAUNCH=1"})});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out + result.err, HasSubstr("OpenCL could not launch trial_floats"));
}

TEST(Faults, DeviceLossFailsRender) {
    write_file_atomically(get_scratch_directory() / "lose", "");
    const ProcessResult result = render_with_faults({"FAULT_LOSS=lose"}, make_small_scene_arguments());
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("CL_OUT_OF_RESOURCES"));
}

TEST(Faults, LimitedDeviceAndBrokenPlatformGiveSameImage) {
    for (const Arguments& arguments :
         {make_small_scene_arguments(), Arguments{"--kernel", "blur", "--size", "50x30"}}) {
        const FloatImage expected = render_image_with_faults({}, arguments);
        EXPECT_EQ(compute_max_difference(
                      render_image_with_faults({"FAULT_GROUP=8", "FAULT_NO_IMAGES=1", "FAULT_PLATFORM=1"}, arguments),
                      expected),
                  0);
        EXPECT_THAT(read_file(get_fault_log_path()), HasSubstr("injected"));
    }
    EXPECT_THAT(render_with_faults({"FAULT_NO_IMAGES=1"}, make_small_kernel_arguments()).err,
                HasSubstr("'out' is an image2d_t, but"));
}

TEST(Faults, WorkGroupDimensionLimitGivesSameImage) {
    for (const Arguments& arguments : {make_small_scene_arguments(), Arguments{"--kernel", "blur", "--size", "50x30"}})
        EXPECT_EQ(compute_max_difference(render_image_with_faults({"FAULT_GROUP_SIDE=4"}, arguments),
                                         render_image_with_faults({}, arguments)),
                  0);
    EXPECT_THAT(
        render_with_faults({"FAULT_GROUP_SIDE=4"}, {"--kernel", "blur", "--size", "50x30", "--local", "8x1"}).err,
        HasSubstr("limit per axis is 4x4x4"));
}

TEST(Faults, RejectsOpenCl11) {
    EXPECT_THAT(render_with_faults({"FAULT_VERSION=OpenCL 1.1 Mesa 22.3.6"}, make_small_kernel_arguments()).err,
                HasSubstr("offers OpenCL 1.1 Mesa 22.3.6, and clview needs OpenCL 1.2"));
}

TEST(Faults, AcceptsTypeNamesWithoutSpaces) {
    write_file_atomically(get_scratch_directory() / "k.cl", R"(struct Look { float level; };
typedef float4 structure;
kernel void k(global structure* out, struct Look look) { out[get_global_id(1)] = look.level; })");
    const Arguments arguments{"k.cl", "--size", "1x1", "--set", "look.level=0.5"};
    EXPECT_EQ(render_image_with_faults({"FAULT_NO_SPACES=1", "FAULT_DRIVER=spaceless"}, arguments).pixels.at(0).r, 0.5);
}

TEST(Faults, ValidatesKernelRequirementsBeforeLaunch) {
    write_file_atomically(get_scratch_directory() / "k.cl", R"(
__attribute__((reqd_work_group_size(2, 2, 1))) kernel void k(global float4* out) {
    volatile local float huge[1 << 24];
    huge[get_global_id(0)] = 1;
    out[get_global_id(1)] = huge[get_global_id(1)];
})");
    EXPECT_THAT(render_with_faults({}, {"k.cl", "--size", "4x4"}).err,
                HasSubstr("needs 67108864 bytes of local memory"));
    EXPECT_THAT(render_with_faults({}, {"k.cl", "--size", "4x4", "--local", "4x1"}).err,
                HasSubstr("reqd_work_group_size 2x2x1, but the work-group size is 4x1"));
}

TEST(Faults, MandelbrotUsesFloatWithoutFp64) {
    const Arguments arguments{"--kernel", "mandelbrot", "--size", "8x8", "--samples", "1", "--set", "iterations=16"};
    const float difference =
        compute_max_difference(render_image_with_faults({"FAULT_NO_DOUBLES=1", "FAULT_DRIVER=single"}, arguments),
                               render_image_with_faults({}, arguments));
    EXPECT_GT(difference, 0);
    EXPECT_LT(difference, 1e-3);
}

TEST(Faults, ImageAboveBufferLimitIsTiledOrRejected) {
    const Arguments tiled{"--kernel", "mandelbrot", "--size",        "2100x2050", "--samples",
                          "1",        "--set",      "iterations=16", "--set",     "show=count"};
    EXPECT_EQ(compute_max_difference(render_image_with_faults({"FAULT_BUFFER_MIB=64"}, tiled),
                                     render_image_with_faults({}, tiled)),
              0);
    Arguments untiled = make_small_kernel_arguments();
    untiled[2] = "2100x2050";
    EXPECT_THAT(render_with_faults({"FAULT_BUFFER_MIB=64"}, untiled).err, HasSubstr("allows 64.0 MiB per buffer"));
}

u64 get_memory_bytes(const std::string& owner = "") {
    const nlohmann::json memory = nlohmann::json::parse(read_file(get_scratch_directory() / "stats.json")).at("memory");
    u64 total = 0;
    for (const auto& [name, bytes] : memory.items())
        if (owner.empty() || name == owner) total += bytes.get<u64>();
    return total;
}

std::string make_memory_cap(u64 bytes) { return "FAULT_MEMORY_KIB=" + std::to_string(bytes >> 10U); }

TEST(Faults, SmallerQueuesGiveTheSameImage) {
    const Arguments arguments = make_cards_arguments({"--kernel", "wavefront", "--size", "128x128", "--samples", "12"});
    const FloatImage expected = render_image_with_faults({}, arguments);
    const u64 queue_bytes = get_memory_bytes("paths"), other_bytes = get_memory_bytes() - queue_bytes;
    // Either the queues do not fit, or they do and a later buffer does not.
    for (const u64 free_bytes : {other_bytes + (2U << 20U), other_bytes + queue_bytes - (64U << 10U)}) {
        EXPECT_EQ(compute_max_difference(render_image_with_faults({make_memory_cap(free_bytes)}, arguments), expected),
                  0);
        EXPECT_LE(get_memory_bytes(), free_bytes);
    }
}

TEST(Faults, FilmThatExceedsFreeMemoryIsTiled) {
    const Arguments arguments =
        make_cards_arguments({"--size", "512x512", "--samples", "1", "--reference", "--set", "trace.learn=off"});
    const FloatImage expected = render_image_with_faults({}, arguments);
    EXPECT_EQ(compute_max_difference(render_image_with_faults({make_memory_cap(get_memory_bytes() * 3 / 4)}, arguments),
                                     expected),
              0);
    const ProcessResult result = render_with_faults({make_memory_cap(1U << 20U)}, arguments);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("OpenCL could not"));
}

TEST(Faults, DriverVersionChangeInvalidatesCache) {
    write_file_atomically(get_scratch_directory() / "k.cl",
                          "kernel void k(global float4* out) { out[get_global_id(1)] = 1; }");
    const auto get_program_source = [](const std::string& version) {
        render_image_with_faults({"FAULT_DRIVER=" + version, "XDG_CACHE_HOME=" + get_scratch_directory().string()},
                                 {"k.cl", "--size", "1x1"});
        return nlohmann::json::parse(read_file(get_scratch_directory() / "stats.json")).at("program_source");
    };
    EXPECT_EQ(get_program_source("1"), "fresh");
    EXPECT_EQ(get_program_source("1"), "cache");
    EXPECT_EQ(get_program_source("2"), "fresh");
}

TEST(Faults, EightProcessesShareOneCache) {
    const RunOptions options{{"XDG_CACHE_HOME=" + get_scratch_directory().string()}};
    std::list<RunningProgram> programs;
    for (int i = 0; i < 8; ++i)
        programs.emplace_back(Arguments{get_clview_executable(), "devices", "--check"}, options);
    for (RunningProgram& program : programs) EXPECT_EQ(program.wait_for_exit().status, 0) << program.read_stderr();
    const fs::directory_iterator entries{get_scratch_directory() / "clview/programs"};
    for (const auto& entry : entries) EXPECT_THAT(entry.path().filename(), testing::MatchesRegex(".*[.]bin|lock"));
    EXPECT_THAT(run_clview({"cache", "list"}, options).out,
                testing::AllOf(HasSubstr("trial"), testing::Not(HasSubstr("damaged"))));
}

}  // namespace
}  // namespace clview::detail
