// Checks that the links, options and settings in the manual exist.
#include <set>

#include <gmock/gmock.h>

#include "manual/page.h"
#include "support/program.h"

namespace clview::detail {
namespace {

// Every match of `pattern` in a code span of the manual must also be a match in `reference_text`.
void expect_only_known_names(const std::string& reference_text, const std::string& pattern) {
    const std::vector<std::string> names = find_all_matches(reference_text, pattern);
    const std::set<std::string> known{names.begin(), names.end()};
    int checked_count = 0;
    for (const std::string& page : list_manual_pages())
        for (const Section& section : read_page(get_source_directory() / page))
            for (const std::string& span : section.spans)
                for (const std::string& name : find_all_matches("`" + span, pattern)) {
                    EXPECT_TRUE(known.contains(name)) << page << " names " << name;
                    ++checked_count;
                }
    EXPECT_GT(checked_count, 0);
}

TEST(Manual, NamesOnlyOptionsThatExist) {
    std::string help = run_clview({"--help"}).out;
    for (const std::string& command : find_all_matches(help, R"(\n  clview (\w+))"))
        help += run_clview({command, "--help"}).out;
    help += "`--prefix`--sshloginfile";  // options of CMake and GNU parallel
    expect_only_known_names(help, "(?:`|,|\n  )(--[-a-z]+)");
}

TEST(Manual, NamesOnlySettingsThatExist) {
    const std::string settings = "\n" + run_clview({"settings"}).out;
    std::string groups = "trace";
    for (const std::string& group : find_all_matches(settings, R"(\n(\w+)\.)")) groups += "|" + group;
    expect_only_known_names(settings, "(?:`|\n|--set )((?:" + groups + R"()\.[a-z_]{4,}))");
}

TEST(Manual, LinkTargetsExist) {
    std::set<fs::path> linked_pages;
    for (const std::string& page : list_manual_pages())
        for (const Section& section : read_page(get_source_directory() / page))
            for (const std::string& link : section.links) {
                if (link.starts_with("https:")) continue;
                const std::string file = link.substr(0, link.find('#'));
                const fs::path target = file.empty() ? fs::path{page} : fs::path{page}.parent_path() / file;
                if (page == "README.md") linked_pages.insert(target);
                ASSERT_TRUE(fs::exists(get_source_directory() / target)) << page << " links to " << link;
                if (file == link) continue;
                EXPECT_GT(std::ranges::count(read_page(get_source_directory() / target), link.substr(file.size() + 1),
                                             &Section::anchor),
                          0)
                    << page << " links to " << link;
            }
    for (const std::string& page : list_manual_pages())
        EXPECT_TRUE(page == "README.md" || linked_pages.contains(page)) << "The README does not list " << page;
}

}  // namespace
}  // namespace clview::detail
