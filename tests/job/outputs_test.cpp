// Outputs that are not regular files.
#include <sys/stat.h>

#include "job/job_support.h"

namespace clview::detail {
namespace {

TEST(Outputs, WritesThroughFifosAndSymlinks) {
    write_file_atomically(get_scratch_directory() / "k.cl",
                          "kernel void k(global float4* out, global int* seven) { out[0] = 1; seven[0] = 7; }");
    write_file_atomically(get_scratch_directory() / "kept.bin", "");
    fs::create_symlink("kept.bin", get_scratch_directory() / "link.bin");
    for (const char* name : {"frames.raw", "stats"})
        ASSERT_EQ(mkfifo((get_scratch_directory() / name).c_str(), 0600), 0);
    RunningProgram frames{{"cat", "frames.raw"}}, stats{{"cat", "stats"}};
    expect_success({"render", "k.cl", "--size", "1x1", "--buffer", "seven=zeros:1", "--save", "seven=link.bin",
                    "--stats", "stats", "-o", "frames.raw"});
    ASSERT_TRUE(fs::is_fifo(get_scratch_directory() / "frames.raw") && fs::is_fifo(get_scratch_directory() / "stats"));
    EXPECT_EQ(frames.wait_for_exit().out, "\xff\xff\xff\xff");
    EXPECT_THAT(stats.wait_for_exit().out, HasSubstr("render_seconds"));
    EXPECT_EQ(read_file(get_scratch_directory() / "kept.bin"), std::string("\7\0\0\0", 4));
}

}  // namespace
}  // namespace clview::detail
