#include <nlohmann/json.hpp>

#include "user_kernel/workbench_support.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;

constexpr const char* widgets_source = R"(
// @preset loud gain=50 mode=b
#define TAPS 3  // @range 1 9
kernel void widgets(global float4* out, int2 size, float time,
                    float gain,  // How loud. @range 1 100 @log @default 8 @group Sound
                    // @color @default 1 0.5 0
                    float3 tint,
                    int mode,  /* @menu a b c @default c */ uint on,  // @toggle @default true
                    const int baked) {  // @bake @default 4
    out[get_global_id(1) * size.x + get_global_id(0)] = get_global_id(0) == 0 ? (float4)(tint, gain + time) : (float4)(mode, on, baked, TAPS);
})";

TEST(UserKernel, AnnotatedArgumentsBecomeParameters) {
    write_scratch_file("k.cl", widgets_source);
    EXPECT_TRUE(render_float_image("k.cl --size 2x1").pixels == (std::vector<glm::vec4>{{1, 0.5, 0, 8}, {2, 1, 4, 3}}));
    const FloatImage overridden = render_float_image(
        "k.cl --size 2x1 --set effect.preset=loud --set tint=-1,2,3 --set on=off --set baked=6 -DTAPS=5 --frames 3 "
        "--fps 2");
    EXPECT_TRUE(overridden.pixels == (std::vector<glm::vec4>{{-1, 2, 3, 51.5}, {1, 0, 6, 5}}));
    expect_render_error("k.cl --set gain=500", 2, "from 1 to 100");
    expect_render_error("k.cl --set gian=5", 2, "The nearest is 'gain'");
    expect_render_error("k.cl --entry other", 2, "one of widgets");

    const auto params = nlohmann::json::parse(run_clview_command("info k.cl --json").out).at("params");
    ASSERT_EQ(params.size(), 6U);
    EXPECT_EQ(params[1],
              nlohmann::json::parse(R"({"name": "gain", "type": "float", "default": 8, "range": [1, 100], "log": true,
                                                   "group": "Sound", "help": "How loud."})"));
}

TEST(UserKernel, AcceptsBomAndCrlf) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : std::string_view{widgets_source}) text += c == '\n' ? "\r\n" : std::string{c};
    write_scratch_file("K.CL", text);
    EXPECT_TRUE(render_float_image("K.CL --size 2x1").pixels == (std::vector<glm::vec4>{{1, 0.5, 0, 8}, {2, 1, 4, 3}}));
}

TEST(UserKernel, AcceptsNoBreakSpaces) {
    std::string text;
    for (const char c : std::string_view{widgets_source}) text += c == ' ' ? "\xC2\xA0" : std::string{c};
    write_scratch_file("k.cl", text);
    EXPECT_TRUE(render_float_image("k.cl --size 2x1").pixels == (std::vector<glm::vec4>{{1, 0.5, 0, 8}, {2, 1, 4, 3}}));
}

TEST(UserKernel, DetectsOutputOfEachPixelType) {
    write_scratch_file("k.cl", R"(
        #define AT(width) (get_global_id(1) * width + get_global_id(0))
        kernel void grey(global float* g, uint width) { g[AT(width)] = 0.5f; }
        kernel void bytes(global uchar4* b, int w) { b[AT(w)] = (uchar4)(188, 188, 188, 0); }
        kernel void packed(global unsigned int* framebuffer) { framebuffer[get_global_id(0)] = 0xbcbcbc; }
        kernel void image(write_only image2d_t i) { write_imagef(i, (int2)(get_global_id(0), get_global_id(1)), 0.5f); })");
    for (const std::string entry : {"grey", "bytes", "packed", "image"})
        for (const glm::u8vec4 pixel : render_byte_image("k.cl --size 37x11 --entry " + entry).pixels)
            ASSERT_TRUE(pixel == glm::u8vec4(188, 188, 188, 255)) << entry;
}

TEST(UserKernel, SlicesCoverRangeOnceAndReportGlobalRange) {
    write_scratch_file("k.cl", R"(
        int get_length(uint axis) { return get_global_size(axis); }
        kernel void probe(global int8* out) {
            const size_t i = (get_global_id(2) * get_length(1) + get_global_id(1)) * get_length(0) + get_global_id(0);
            int valid_dimensions = get_work_dim();
            for (uint a = 0; a < 3; ++a)
                valid_dimensions *= get_group_id(a) * get_local_size(a) + get_local_id(a) == get_global_id(a) &&
                         get_num_groups(a) * get_local_size(a) == get_global_size(a) && get_global_offset(a) == 0;
            out[i] += (int8)(get_length(0), get_length(1), get_length(2), valid_dimensions, 1, 0, 0, 0);
        })");
    for (const auto& [range, expected] : {std::pair{"6000 --local 4", std::array{6000, 1, 1, 1, 1, 0, 0, 0}},
                                          {"14x402", {14, 402, 1, 2, 1, 0, 0, 0}},
                                          {"6x4x200", {6, 4, 200, 3, 1, 0, 0, 0}}}) {
        run_render(std::string{"k.cl --save out=out.bin --stats s.json --range "} + range);
        const auto items = from_byte_string<std::array<int, 8>>(read_scratch_file("out.bin"));
        EXPECT_EQ(std::ranges::count(items, expected), expected[0] * expected[1] * expected[2]) << range;
    }
    expect_render_error("k.cl --range 10x10 --local 4x4", 1, "not a multiple of the work-group size 4x4");
}

TEST(UserKernel, GlobalSizeIsNotRoundedUp) {
    write_scratch_file(
        "k.cl",
        "kernel void count(global float* out, int width) { out[get_global_id(1) * width + get_global_id(0)] += 1; }");
    for (const glm::vec4 pixel : render_float_image("k.cl --size 263x131").pixels) ASSERT_EQ(pixel.r, 1);
}

TEST(UserKernel, PassesDefinesIncludesAndOptionsToCompiler) {
    fs::create_directory(get_scratch_directory() / "my lib");
    write_scratch_file("my lib/v.h", "#define V 2");
    write_scratch_file("k.cl",
                       "#include <v.h>\nkernel void k(global float4* out) { out[get_global_id(1)] = (float4)(V, A, B, "
                       "__FAST_RELAXED_MATH__); }");
    const ProcessResult result = run_clview({"render", "k.cl", "--size", "1x1", "-o", "o.exr", "-I", "my lib", "-D",
                                             "A=(1 + 2)", "--build-options", "-DB -cl-fast-relaxed-math"});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_TRUE(read_float_image(get_scratch_directory() / "o.exr").pixels[0] == glm::vec4(2, 3, 1, 1));
}

TEST(UserKernel, StatefulFrameRangeMatchesFullRun) {
    write_scratch_file("k.cl", R"(
        // @once @size 4
        kernel void start(global int* total) { total[get_global_id(0)] = 1000; }
        // @pass @size 4 @repeat 3
        kernel void add(global const int* total, global int* next,  // @next total
                        int frame, int iteration) { next[get_global_id(0)] = total[3 - get_global_id(0)] + frame + iteration; }
        // @pass @size 1 1
        kernel void keep(global const int* total, write_only image2d_t seen) { write_imagef(seen, (int2)0, total[0]); }
        kernel void show(read_only image2d_t seen, global float* out, int2 size) { out[get_global_id(1)] = read_imagef(seen, (int2)0).x; })");
    const std::string command = "k.cl --size 1x1 --raw-out grayf32 -o - --frames ";
    const std::vector<float> all_frames = from_byte_string<float>(run_render(command + "0:110").out);
    ASSERT_EQ(all_frames.size(), 111U);
    EXPECT_EQ(all_frames[110], 1000 + 3 * (110 * 111 / 2) + 3 * 111);
    EXPECT_EQ(from_byte_string<float>(run_render(command + "100:110").out),
              std::vector(all_frames.begin() + 100, all_frames.end()));
    expect_render_error("k.cl --frames 0:5", 2, "only one frame");
}

TEST(UserKernel, AveragesSamplesAndDropsNan) {
    write_scratch_file(
        "k.cl",
        "kernel void k(global float4* out, int sample, float2 jitter) { out[get_global_id(1)] = sample == 0 ? "
        "(float4)NAN : (float4)(sample, jitter, 1); }");
    const glm::vec4 mean = render_float_image("k.cl --size 1x1 --samples 100").pixels[0];
    EXPECT_FLOAT_EQ(mean.r, 50);
    EXPECT_NEAR(mean.g, 0.5, 0.02);
    EXPECT_NEAR(mean.b, 0.5, 0.02);
}

TEST(Debugging, PrintsWatchesAndHighlightsNan) {
    write_scratch_file("k.cl", R"(kernel void k(global float4* out, int2 size) {
        const int2 p = (int2)(get_global_id(0), get_global_id(1));
        watch(p);
        for (int i = 0; i < 2; ++i) watch(p.x * 0.25f + i);
        out[p.y * size.x + p.x] = p.x == 0 ? NAN : p.x == 1 ? INFINITY : 0.125f;
    })");
    EXPECT_THAT(run_render("k.cl --size 8x4 -o o.png --set debug.pixel=5,2").err,
                HasSubstr("Picked (5, 2): 0.125, 0.125, 0.125, 0.125\nclview:   p = 5, 2\nclview:   p.x * 0.25f + i = "
                          "1.25\nclview:   p.x * 0.25f + i = 2.25\n"));
    const ByteImage marked = render_byte_image("k.cl --size 8x4 --set debug.nan=on");
    EXPECT_TRUE(marked.at(0, 0) == glm::u8vec4(255, 0, 255, 255));
    EXPECT_TRUE(marked.at(1, 0) == glm::u8vec4(0, 255, 255, 255));
}

constexpr const char* comparison_source = R"(
    #ifndef STEP
    #define STEP 1
    #endif
    kernel void a(global float* out, int2 size, float level) { out[get_global_id(1) * size.x + get_global_id(0)] = level + 0.25f * (STEP > 2); }
    kernel void b(global float* out, int2 size) { out[get_global_id(1) * size.x + get_global_id(0)] = 0.75f; })";

TEST(Debugging, ComparesTwoEntryPoints) {
    write_scratch_file("k.cl", comparison_source);
    EXPECT_THAT(run_render("k.cl --size 8x8 -o o.exr --set level=0.5 --set compare.with=b").err,
                HasSubstr("64 pixels differ, by up to 0.25"));
    const FloatImage panes = read_float_image(get_scratch_directory() / "o.exr");
    EXPECT_EQ((std::array{panes.at(1, 1).r, panes.at(6, 1).r, panes.at(4, 6).r}), (std::array{0.5F, 0.75F, 0.25F}));
    EXPECT_THAT(run_render("k.cl --size 8x8 -o o.exr --set compare.with=fresh").err,
                testing::ContainsRegex("A: a .cache.*B: a .fresh.*identical"));
}

TEST(Bench, SweepFlagsChangedOutputAndContinuesAfterFailure) {
    write_scratch_file("k.cl", comparison_source);
    const ProcessResult result =
        run_clview_command("bench k.cl --size 32x32 --sweep STEP=1,3 --sweep local=4x4,9999x9999 --json");
    ASSERT_EQ(result.status, 0) << result.err;
    const auto variants = nlohmann::json::parse(result.out).at("variants");
    ASSERT_EQ(variants.size(), 4U);
    EXPECT_EQ(variants[0].at("output_changed"), false);
    EXPECT_GT(variants[0].at("median_ms"), 0);
    EXPECT_GT(variants[0].at("memory_bytes"), 32 * 32 * 4);
    EXPECT_THAT(variants[1].at("failure").get<std::string>(), HasSubstr("work items in a group"));
    EXPECT_EQ(variants[2].at("largest_difference"), 0.25);
}

TEST(UserKernelErrors, DiagnosticsHaveSourceLocations) {
    write_scratch_file("k.cl", "kernel void k(global float4* out,\n float a) // @range 5\n{ watch(a); }");
    expect_render_error("k.cl", 1, "k.cl:2:14: error: @range takes two numbers");
    write_scratch_file("k.cl",
                       "kernel void k(global float4* out) {\n watch(1);\n out[get_global_size(0)] = nothing;\n}");
    expect_render_error(
        "k.cl", 1, "k.cl:3:28: error: use of undeclared identifier 'nothing'\n    out[get_global_size(0)] = nothing;");
    write_scratch_file("k.cl", "// @preset loud =1\nkernel void k(global float4* out) {}");
    expect_render_error("k.cl", 1, "@preset takes KEY=VALUE with no spaces");
    write_scratch_file("k.cl", "int helper() { return 1; }");
    expect_render_error("k.cl", 1, "has no kernel");
    write_scratch_file(
        "k.cl",
        "kernel void k(read_only image2d_t in, global float* out, float a) // @rnage 0 1\n{ out[get_global_id(1)] = a; "
        "}");
    expect_render_error("k.cl", 2, "the nearest is @range");
    expect_render_error("k.cl", 2, "requires an input image for argument 'in'");
}

TEST(UserKernelErrors, ReportsCrashOverrunAndTimeout) {
    write_scratch_file("k.cl", R"(
        kernel void far(global float* out, int2 size) { out[get_global_id(1) + (1L << 44)] = 1; }
        kernel void near(global float* out, int2 size) { out[(get_global_id(1) + 1) * size.x] = 1; }
        kernel void infinite_loop(volatile global float* out, int2 size) { while (out[get_global_id(1)] < 1) out[0] = 0; })");
    expect_render_error("k.cl --device cpu --size 8x8 --entry far", 1, "The kernel crashed: Segmentation fault");
    expect_render_error("k.cl --device cpu --size 8x8 --entry near", 1,
                        "wrote past the end of 'out', which has 8x8 elements");
    expect_render_error("k.cl --device cpu --size 8x8 --entry infinite_loop --set effect.timeout=0.5", 1,
                        "did not end within 0.5 seconds");
    EXPECT_FALSE(fs::exists(get_scratch_directory() / "out.png"));
}

TEST(UserKernelErrors, SavedViewCannotSetBuildOptions) {
    write_scratch_file(
        "view.json",
        R"({"clview_view": 1, "files": [], "values": {"kernel": "mandelbrot", "effect.options": "-Dsize=?"}})");
    EXPECT_EQ(render_byte_image("view.json --size 4x4").size, (Size{4, 4}));
}

}  // namespace
}  // namespace clview::detail
