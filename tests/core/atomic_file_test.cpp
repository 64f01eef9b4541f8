#include "core/atomic_file.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <fstream>
#include <thread>

#include "core/error.h"
#include "process/child_process.h"
#include "support/directories.h"

namespace clview::detail {
namespace {

// Makes open(O_TMPFILE) fail in the calling thread and its children, as it does on NFS.
void disable_o_tmpfile() {
    std::array<sock_filter, 6> filter{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
                                       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
                                       BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog program{filter.size(), filter.data()};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
    ASSERT_EQ(open(get_scratch_directory().c_str(), O_RDWR | O_TMPFILE, 0600), -1);
}

// Runs `body` in a new directory, with O_TMPFILE and then without it.
void run_on_both_file_systems(const std::function<void(const fs::path& directory)>& body) {
    for (const bool has_o_tmpfile : {true, false}) {
        const fs::path directory = get_scratch_directory() / (has_o_tmpfile ? "local" : "nfs");
        fs::create_directory(directory);
        const std::jthread thread{[&] {
            SCOPED_TRACE(directory);
            if (!has_o_tmpfile) disable_o_tmpfile();
            body(directory);
        }};
    }
}

auto count_entries(const fs::path& directory) { return std::distance(fs::directory_iterator{directory}, {}); }

// No destructor runs after SIGKILL, so the directory must be clean while the object is alive.
TEST(AtomicFile, HasNoDirectoryEntryBeforeCommit) {
    run_on_both_file_systems([](const fs::path& directory) {
        write_file_atomically(directory / "out", "old");
        const AtomicFile file{directory / "out"};
        file.write("new");
        EXPECT_EQ(count_entries(directory), 1);
        EXPECT_EQ(read_file(directory / "out"), "old");
        file.commit();
        EXPECT_EQ(count_entries(directory), 1);
        EXPECT_EQ(read_file(directory / "out"), "new");
    });
}

TEST(AtomicFile, ChildProcessWritesByPath) {
    run_on_both_file_systems([](const fs::path& directory) {
        const AtomicFile file{directory / "out"};
        EXPECT_TRUE(ChildProcess({"sh", "-c", "printf child > \"$0\"", file.get_child_path()}).wait().is_success());
        file.commit();
        EXPECT_EQ(read_file(directory / "out"), "child");
    });
}

TEST(AtomicFile, KeepsModeAndSymbolicLink) {
    run_on_both_file_systems([](const fs::path& directory) {
        fs::create_symlink("out", directory / "link");
        write_file_atomically(directory / "link", "old");
        for (const fs::perms mode : {fs::perms{0600}, fs::perms{0666}, fs::perms{0640}}) {
            fs::permissions(directory / "out", mode);
            write_file_atomically(directory / "link", "new");
            EXPECT_EQ(fs::status(directory / "out").permissions(), mode);
        }
        EXPECT_TRUE(fs::is_symlink(directory / "link"));
        EXPECT_EQ(read_file(directory / "out"), "new");
    });
}

TEST(AtomicFile, ReplacesSymlinkToReadOnlyTarget) {
    run_on_both_file_systems([](const fs::path& directory) {
        write_file_atomically(directory / "original", "old");
        fs::permissions(directory / "original", fs::perms{0444});
        fs::create_symlink("original", directory / "link");
        write_file_atomically(directory / "link", "new");
        EXPECT_EQ(read_file(directory / "original"), "old");
        EXPECT_EQ(read_file(directory / "link"), "new");
    });
}

TEST(AtomicFile, FailedCommitLeavesNoTemporary) {
    run_on_both_file_systems([](const fs::path& directory) {
        fs::create_directory(directory / "out");
        EXPECT_THROW(write_file_atomically(directory / "out", "new"), Error);
        EXPECT_EQ(count_entries(directory), 1);
    });
}

TEST(AtomicFile, RemovesOnlyStaleTemporaries) {
    const fs::path directory = get_scratch_directory();
    for (const char* name : {".clview-stale.partial", ".clview-live.partial", "user.partial"})
        std::ofstream{directory / name} << "data";
    for (const char* name : {".clview-stale.partial", "user.partial"})
        fs::last_write_time(directory / name, fs::file_time_type::clock::now() - std::chrono::hours{1});
    std::jthread{[&] {
        disable_o_tmpfile();
        write_file_atomically(directory / "out", "new");
    }}.join();
    EXPECT_FALSE(fs::exists(directory / ".clview-stale.partial"));
    EXPECT_EQ(count_entries(directory), 3);
}

TEST(AtomicFile, WritesThroughOpenDescriptor) {
    const fs::path path = get_scratch_directory() / "redirected";
    const FileDescriptor redirected{open(path.c_str(), O_RDWR | O_CREAT, 0600)};
    const fs::path descriptor_path = "/dev/fd/" + std::to_string(redirected.get());
    write_file_atomically(descriptor_path, "new");
    EXPECT_TRUE(fs::equivalent(path, descriptor_path));
    EXPECT_EQ(read_file(path), "new");
}

}  // namespace
}  // namespace clview::detail
