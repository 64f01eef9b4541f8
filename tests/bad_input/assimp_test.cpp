// A crash or hang of Assimp on a malformed file is reported as an Error.
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "io/models.h"
#include "support/mutation.h"
#include "support/program.h"

namespace clview::detail {
namespace {

const std::string off_triangle = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";

TEST(AssimpProcess, ReportsCrashAsError) {
    std::string nested = R"(<COLLADA version="1.4.1"><library_visual_scenes><visual_scene id="w">)";
    for (const char* tag : {"<node>", "</node>"})
        for (int level = 0; level < 200'000; ++level) nested += tag;
    nested += "</visual_scene></library_visual_scenes></COLLADA>";
    EXPECT_THAT(get_load_error("a.dae", nested), HasSubstr("Cannot open"));
    EXPECT_EQ(compute_total_area(load_model_from_bytes("a.off", off_triangle).scene), 0.5);
}

// Assimp opens the .md5anim beside the mesh, and blocks on the FIFO.
TEST(AssimpProcess, CancelsBlockedImport) {
    ASSERT_EQ(mkfifo((get_scratch_directory() / "a.md5anim").c_str(), 0600), 0);
    const std::stop_source stop;
    const std::jthread canceller{[&stop] {
        std::this_thread::sleep_for(std::chrono::milliseconds{300});
        std::stop_source{stop}.request_stop();
    }};
    EXPECT_THROW(
        load_model_from_bytes("a.md5mesh", "MD5Version 10\nnumJoints 0\nnumMeshes 0\n", {.stop = stop.get_token()}),
        CancelledError);
}

// The PID and RLIMIT_CPU of the first child of `parent` that has a CPU limit.
std::optional<std::pair<pid_t, rlim_t>> find_limited_child(pid_t parent) {
    for (const fs::directory_entry& process : fs::directory_iterator{"/proc"}) {
        pid_t child = 0, parent_pid = 0;
        std::string name_and_state;
        std::ifstream{process.path() / "stat"} >> child >> name_and_state >> name_and_state >> parent_pid;
        rlimit limit{};
        if (parent_pid == parent && prlimit(child, RLIMIT_CPU, nullptr, &limit) == 0 && limit.rlim_cur < 3600)
            return std::pair{child, limit.rlim_cur};
    }
    return std::nullopt;
}

// The test sends the signals itself instead of waiting for the limits.
TEST(AssimpProcess, ReportsTimeout) {
    ASSERT_EQ(mkfifo((get_scratch_directory() / "a.md5anim").c_str(), 0600), 0);
    const fs::path mesh = write_test_file("a.md5mesh", "MD5Version 10\nnumJoints 0\nnumMeshes 0\n");
    for (const int signal : {SIGXCPU, SIGALRM}) {
        RunningProgram program{{get_clview_executable(), "info", mesh}};
        std::optional<std::pair<pid_t, rlim_t>> importer;
        ASSERT_TRUE(wait_until([&] { return (importer = find_limited_child(program.get_pid())).has_value(); }));
        EXPECT_EQ(importer->second, 5);
        kill(importer->first, signal);
        const ProcessResult result = program.wait_for_exit();
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.err, HasSubstr("Assimp exceeded its time limit"));
    }
}

TEST(AssimpProcess, MutatedFilesLoadOrFailCleanly) {
    const std::string x_file =
        "xof 0303txt 0032\nFrame a { Mesh { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;;\n"
        "MeshMaterialList { 1; 1; 0;; Material { 1;0;0;1;; 0; 0;0;0;; 0;0;0;; } } } }\n";
    const std::string ac_file =
        "AC3Db\nOBJECT world\nkids 1\nOBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\n"
        "numsurf 1\nSURF 0x0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\nkids 0\n";
    std::mt19937 random{7};
    for (const auto& [name, valid_input] : {std::pair{"a.off", off_triangle}, {"a.x", x_file}, {"a.ac", ac_file}}) {
        ASSERT_EQ(compute_total_area(load_model_from_bytes(name, valid_input).scene), 0.5) << name;
        int rejected_count = 0;
        for (int round = 0; round < get_fuzz_round_count(15); ++round) {
            const ProcessResult result = run_clview({"info", write_test_file(name, mutate_bytes(valid_input, random))});
            ASSERT_TRUE(result.status == 0 || (result.status == 1 && result.err.contains("Cannot open")))
                << name << ": " << result.err;
            rejected_count += result.status;
        }
        EXPECT_GT(rejected_count, get_fuzz_round_count(15) / 5) << name;
    }
}

}  // namespace
}  // namespace clview::detail
