#include <gmock/gmock.h>

#include <future>
#include <random>

#include "compute/kernel.h"
#include "compute/program_cache.h"
#include "support/device.h"
#include "support/directories.h"

namespace clview::detail {
namespace {

using testing::HasSubstr;

// A request with a random name, which misses the cache.
ProgramRequest make_uncached_request() {
    return {
        .name = "unseen " + std::to_string(std::random_device{}()),
        .source = {.name = "answer.cl", .text = "kernel void answer(global float* out) { *out = sin(1.0f) * SCALE; }"},
        .defines = {{"SCALE", "2"}}};
}

// Uses a new context, to bypass the in-memory cache.
std::pair<float, ProgramBuild> run_test_kernel(const ProgramRequest& request) {
    Context context{get_test_context().get_device()};
    const Program program = context.get_program(request);
    const Buffer<float> out{context, "test", 1};
    Kernel<Buffer<float>>{context, program, "answer"}.launch_groups(1, 1, out);
    return {out.read()[0], *program.build};
}

fs::path find_cache_entry(const ProgramRequest& request) {
    for (const CacheFile& file : ProgramCache{}.list_files())
        if (const auto entry = ProgramCache::read_entry(file.path); entry && entry->key.name == request.name)
            return file.path;
    return {};
}

ProgramRequest write_request_files(const std::map<std::string, std::string>& files) {
    for (const auto& [name, text] : files) {
        fs::create_directories((get_scratch_directory() / name).parent_path());
        write_file_atomically(get_scratch_directory() / name, text);
    }
    return {.name = "main.cl", .source = load_source_file(get_scratch_directory() / "main.cl")};
}

ProgramBuild build_on_test_device(const ProgramRequest& request) {
    return build_program(get_test_context().get_device(), request);
}

TEST(Program, CachedBuildMatchesFreshBuild) {
    ProgramRequest request = make_uncached_request();
    const auto [first, first_build] = run_test_kernel(request);
    EXPECT_NEAR(first, 2 * std::sin(1.0), 1e-6);
    EXPECT_EQ(first_build.origin, ProgramOrigin::fresh);
    EXPECT_EQ(first_build.miss_reason, "no cache entry exists");

    const auto [cached, cached_build] = run_test_kernel(request);
    EXPECT_EQ(cached, first);
    EXPECT_EQ(cached_build.origin, ProgramOrigin::cache);
    EXPECT_EQ(cached_build.kernels.at(0).arguments.at(0).name, "out");
    EXPECT_EQ(cached_build.kernels.at(0).arguments.at(0).type, "float*");

    request.fresh = true;
    const auto [fresh, fresh_build] = run_test_kernel(request);
    EXPECT_EQ(fresh, first);
    EXPECT_EQ(fresh_build.origin, ProgramOrigin::fresh);
}

TEST(Program, ConcurrentRequestsCompileOnce) {
    const ProgramRequest request = make_uncached_request();
    std::array<std::future<ProgramOrigin>, 4> builds;
    for (auto& origin : builds)
        origin = std::async(std::launch::async, [&] { return build_on_test_device(request).origin; });
    EXPECT_EQ(std::ranges::count(builds, ProgramOrigin::fresh, &std::future<ProgramOrigin>::get), 1);
}

TEST(Program, ReportsCacheMissReason) {
    ProgramRequest request = make_uncached_request();
    build_on_test_device(request);
    request.options = "-cl-mad-enable";
    EXPECT_EQ(build_on_test_device(request).miss_reason, "the build options changed");
    request.defines.insert_or_assign("SCALE", "3");
    EXPECT_EQ(build_on_test_device(request).miss_reason, "the source changed");
    DeviceInfo updated = get_test_context().get_device();
    updated.driver_version += ".1";
    EXPECT_EQ(build_program(updated, request).miss_reason, "the device or its driver changed");
}

TEST(Program, RebuildsCorruptOrRejectedEntry) {
    const ProgramRequest request = make_uncached_request();
    const float expected = run_test_kernel(request).first;
    const fs::path path = find_cache_entry(request);
    std::string bytes = read_file(path);
    bytes[bytes.size() / 2] ^= 1;
    for (const std::string& corrupted : {bytes, bytes.substr(0, 100), std::string{}}) {
        write_file_atomically(path, corrupted);
        const auto [value, rebuilt] = run_test_kernel(request);
        EXPECT_EQ(value, expected);
        EXPECT_EQ(rebuilt.miss_reason, "the cache entry was corrupt");
    }

    CacheEntry invalid_entry = ProgramCache::read_entry(path).value_or(CacheEntry{});
    invalid_entry.output.binary = std::string(4096, 'x');
    ProgramCache{}.store_entry(invalid_entry);
    EXPECT_EQ(run_test_kernel(request).second.miss_reason, "the driver rejected the cached binary");
    EXPECT_EQ(run_test_kernel(request).second.origin, ProgramOrigin::cache);
}

TEST(ProgramCache, EvictsLeastRecentlyUsed) {
    const ProgramCache cache{get_scratch_directory(), 25000};
    const auto entry = [](const char* name) { return CacheEntry{{.name = name}, {.binary = std::string(10000, 'b')}}; };
    cache.store_entry(entry("old"));
    cache.store_entry(entry("used"));
    for (const CacheFile& file : cache.list_files())
        fs::last_write_time(file.path, file.last_used - std::chrono::hours{1});
    EXPECT_TRUE(cache.find_entry({.name = "used"}).entry);
    cache.store_entry(entry("new"));
    EXPECT_FALSE(cache.find_entry({.name = "old"}).entry);
    EXPECT_TRUE(cache.find_entry({.name = "used"}).entry);
    EXPECT_TRUE(cache.find_entry({.name = "new"}).entry);
}

TEST(Program, MapsErrorsToIncludedFileAndLine) {
    const ProgramBuild failed = build_on_test_device(write_request_files({
        {"main.cl",
         "\xEF\xBB\xBF#include \"shared/layout.h\"\r\n#include \"my lib/a.h\" // why\r\n\r\nint f() { return second; "
         "}"},
        {"my lib/a.h", "#pragma once\n#include \"b.h\"\n"},
        {"my lib/b.h", "#include \"a.h\"\n\nint g() { return first; }\n"},
    }));
    ASSERT_FALSE(failed.has_succeeded());
    EXPECT_THAT(failed.format_log(),
                HasSubstr("my lib/b.h:3:18: error: use of undeclared identifier 'first'\n    int g() {"));
    EXPECT_THAT(failed.format_log(), HasSubstr("main.cl:4:18: error"));
    EXPECT_THAT(failed.dependencies, testing::Contains(get_scratch_directory() / "my lib/b.h"));
}

TEST(Program, IncludesRespectConditionalsCommentsAndSearchOrder) {
    ProgramRequest request = write_request_files({
        {"main.cl",
         "#if 0\n#include \"absent.h\"\n#include \"guarded.h\"\n#endif\n/*\n#include \"absent.h\" */\n"
         "#include \"guarded.h\"\n#include \"guarded.h\"\n#include <far.h>\n#include \"user\"\n"
         "kernel void answer(global float* out) { *out = one() + TEN + HUNDRED; }"},
        {"guarded.h", "#ifndef G\n#define G\nint one(void) { return 1; }\n#endif\n"},
        {"other directory/far.h", "#define TEN 10"},
    });
    request.options = "-I \"" + (get_scratch_directory() / "other directory").string() + "\"";
    request.includes["user"] = {.name = "user.cl", .text = "#define HUNDRED 100"};
    EXPECT_EQ(run_test_kernel(request).first, 111);
}

TEST(Program, MissingIncludeIsErrorAndDependency) {
    const ProgramBuild failed = build_on_test_device(write_request_files({{"main.cl", "\n#include \"absent.h\"\n"}}));
    EXPECT_THAT(failed.format_log(),
                testing::AllOf(HasSubstr("main.cl:2:"), HasSubstr("cannot find the included file absent.h")));
    EXPECT_THAT(failed.dependencies, testing::Contains(get_scratch_directory() / "absent.h"));
}

TEST(Program, CachesWarnings) {
    const ProgramRequest request = write_request_files({{"main.cl", "kernel void k() {}\n#warning careful\n"}});
    for (int run = 0; run < 2; ++run) {
        const ProgramBuild built = build_on_test_device(request);
        EXPECT_TRUE(built.has_succeeded());
        EXPECT_THAT(built.format_log(), testing::ContainsRegex("main.cl:2:[0-9]+: warning: careful"));
    }
}

TEST(Program, SuppressesVectorAbiWarning) {
    const ProgramBuild built = build_on_test_device(
        write_request_files({{"main.cl", "kernel void k(global long16* a) { a[0] = max(a[1], a[2]); }\n"}}));
    EXPECT_TRUE(built.has_succeeded());
    EXPECT_EQ(built.format_log(), "");
    const ExpandedSource source = expand_source({.source = {.name = "a.cl", .text = "one"}});
    EXPECT_THAT(
        parse_build_log("warning: k.cl:1:1: AVX vector return without 'avx512f' enabled changes the ABI", source),
        testing::IsEmpty());
}

TEST(Program, RecoversFromCompilerCrash) {
    if (!get_test_context().get_device().is_cpu())
        GTEST_SKIP() << "needs a compiler that implements Clang's debug pragma";
    const ProgramBuild crashed =
        build_on_test_device(write_request_files({{"main.cl", "#pragma clang __debug crash\n"}}));
    EXPECT_THAT(crashed.format_log(), HasSubstr("The OpenCL compiler crashed"));
    EXPECT_TRUE(build_on_test_device(make_uncached_request()).has_succeeded());
}

TEST(Diagnostics, ParsesAllDriverLogFormats) {
    const ExpandedSource source =
        expand_source({.source = {.name = "a.cl", .text = "one\ntwo"}, .defines = {{"A", "1"}}});
    for (const char* log : {"<kernel>:3:5: error: bad\ntwo\n    ^", "1:3:5: error: bad",
                            "/tmp/comgr-1/input/CompileSource:3:5: fatal error: bad",
                            "error: /a b/tempfile.cl:3:5 <Spelling=/a b/tempfile.cl:1:9>: bad"})
        EXPECT_EQ(to_string(parse_build_log(log, source)), "a.cl:2:5: error: bad\n    two") << log;
}

}  // namespace
}  // namespace clview::detail
