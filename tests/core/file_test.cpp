#include <sys/stat.h>

#include "core/embedded.h"
#include "core/error.h"
#include "support/directories.h"

namespace clview::detail {

TEST(File, AtomicWriteLeavesNoTemporary) {
    const fs::path path = get_scratch_directory() / "a b.txt";
    write_file_atomically(path, "old");
    write_file_atomically(path, "new");
    EXPECT_EQ(read_file(path), "new");
    EXPECT_EQ(std::distance(fs::directory_iterator{get_scratch_directory()}, {}), 1);
    EXPECT_THROW(write_file_atomically(get_scratch_directory() / "missing" / "a", ""), Error);
}

TEST(File, RejectsFifo) {
    const fs::path path = get_scratch_directory() / "pipe";
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    EXPECT_THROW(read_file(path), Error);
}

TEST(File, EmbeddedFilesMatchSources) {
    ASSERT_FALSE(get_embedded_files().empty());
    for (const auto& [name, bytes] : get_embedded_files()) {
        if (name.starts_with("fonts/")) continue;  // embedded from the system
        EXPECT_EQ(bytes, read_file(get_source_directory() / name)) << name;
    }
}

}  // namespace clview::detail
