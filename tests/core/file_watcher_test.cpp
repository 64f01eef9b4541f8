#include "core/file_watcher.h"

#include <fstream>
#include <thread>

#include "support/program.h"

namespace clview::detail {
namespace {

class FileWatcherTest : public testing::Test {
protected:
    void SetUp() override {
        fs::create_directory(file_.parent_path());
        std::ofstream{file_} << "first";
        // later than the write, even within its clock tick
        watcher_.watch_files({file_}, std::chrono::system_clock::now());
    }

    bool wait_for_change() {
        return wait_until([&] { return watcher_.poll_changes() == std::vector{file_}; });
    }

    bool reports_no_change() {
        for (int poll = 0; poll < 3; ++poll) {
            std::this_thread::sleep_for(std::chrono::duration<double>{FileWatcher::interval_seconds});
            if (!watcher_.poll_changes().empty()) return false;
        }
        return true;
    }

    fs::path file_ = get_scratch_directory() / "directory" / "kernel.cl";
    FileWatcher watcher_;
};

TEST_F(FileWatcherTest, ReportsInPlaceWriteOnce) {
    EXPECT_TRUE(reports_no_change());
    std::ofstream{file_} << "other";
    EXPECT_TRUE(wait_for_change());
    EXPECT_TRUE(reports_no_change());
}

TEST_F(FileWatcherTest, ReportsEachAtomicReplacement) {
    for (const char* text : {"second", "third"}) {
        write_file_atomically(file_, text);
        EXPECT_TRUE(wait_for_change());
    }
}

TEST_F(FileWatcherTest, ReportsDirectoryDeletionAndRecreation) {
    fs::remove_all(file_.parent_path());
    EXPECT_TRUE(wait_for_change());
    fs::create_directory(file_.parent_path());
    std::ofstream{file_} << "first";
    EXPECT_TRUE(wait_for_change());
}

TEST_F(FileWatcherTest, ReportsWriteDuringRead) {
    ASSERT_TRUE(reports_no_change());
    const FileWatcher::Time read_time = FileWatcher::get_file_time();
    std::ofstream{file_} << "other";  // usually within the same clock tick
    watcher_.watch_files({file_}, read_time);
    EXPECT_TRUE(wait_for_change());
}

}  // namespace
}  // namespace clview::detail
