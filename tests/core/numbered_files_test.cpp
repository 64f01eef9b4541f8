#include "core/numbered_files.h"

#include "support/directories.h"

namespace clview::detail {

TEST(NumberedFiles, ListsMatchesInNumericOrder) {
    const fs::path pattern = get_scratch_directory() / "100% a%02d 50%.png";
    EXPECT_EQ(make_numbered_path(pattern, 7).filename(), "100% a07 50%.png");
    const std::vector<fs::path> frames{make_numbered_path(pattern, 7), make_numbered_path(pattern, 99),
                                       make_numbered_path(pattern, 100)};
    for (const fs::path& frame : frames) write_file_atomically(frame, "");
    write_file_atomically(get_scratch_directory() / "100% a7b 50%.png", "");
    EXPECT_EQ(list_numbered_files(pattern), frames);
}

TEST(NumberedFiles, RejectsNonPatterns) {
    for (const char* name :
         {"a.png", "50%.png", "a%", "a%12", "%d/a.png", "a%1000d.png", "my%20desk.png", "100%done.mp4"})
        EXPECT_EQ(make_numbered_path(name, 1), "") << name;
}

}  // namespace clview::detail
