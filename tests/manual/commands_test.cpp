// Runs the commands and kernels in the manual. Each section starts in a new directory of fixture files.
#include <fnmatch.h>

#include <regex>

#include <gmock/gmock.h>

#include "core/text.h"
#include "io/image/image_file.h"
#include "manual/fixtures.h"
#include "manual/page.h"
#include "support/program.h"
#include "window/virtual_display.h"

namespace clview::detail {
namespace {

bool is_listed_as_not_run(const std::string& command) {
    static const std::vector<std::string> programs =
        find_all_matches(read_file(get_source_directory() / "tests/manual/not_run.txt"), R"(\n([^#].*?)  )");
    return std::ranges::any_of(programs, [&](const std::string& name) { return command.find(name) != command.npos; });
}

void check_without_running(const std::string& command) {
    for (const std::string& path :
         find_all_matches(command, R"((?:^| )((?:\.ci|benchmarks|scripts|tests|\.(?!/build))/\S+))"))
        ASSERT_TRUE(fs::exists(get_source_directory() / path)) << path;
    for (const std::string& suite : find_all_matches(command, R"(build/(\w+)_tests)"))
        EXPECT_TRUE(fs::exists(get_source_directory() / "tests" / suite)) << suite;

    std::smatch call;
    if (!std::regex_search(command, call, std::regex{R"((?:benchmarks|scripts|tests)/\S+\.(?:py|sh))"})) return;
    // The scripts forward unknown options to clview.
    const std::string known = read_file(get_source_directory() / call.str()) + run_clview({"render", "--help"}).out;
    for (const std::string& variable : find_all_matches(call.prefix(), R"(([A-Z_]+)=)"))
        EXPECT_TRUE(known.find(variable) != known.npos) << variable;
    for (const std::string& argument : find_all_matches(call.suffix(), R"( ([-a-z]+)(?= |$))"))
        EXPECT_TRUE(std::regex_search(known, std::regex{"[^-a-z]" + argument + "[^-a-z]"})) << argument;
}

void check_output_file(const fs::path& path) {
    EXPECT_GT(fs::file_size(path), 0) << path;
    if (!is_image_file(path)) return;
    const FloatImage image = read_float_image(path);
    EXPECT_LT(std::ranges::count(image.pixels, image.pixels.front()), image.pixels.size()) << path << " is blank";
}

// Expects a file modified since `start_time` for each line of `expected_outputs`; %d and {name} are wildcards.
void check_expected_outputs(const fs::path& directory, const std::string& expected_outputs,
                            fs::file_time_type start_time) {
    for (const std::string_view name : split_text(expected_outputs, "\n")) {
        const std::string pattern =
            std::regex_replace((directory / name).string(), std::regex{R"(%\d*d|\{\w+\})"}, "*");
        int generated = 0;
        for (const fs::directory_entry& file : fs::recursive_directory_iterator{directory}) {
            if (fnmatch(pattern.c_str(), file.path().c_str(), 0) != 0 || file.last_write_time() < start_time) continue;
            check_output_file(file);
            ++generated;
        }
        EXPECT_GT(generated, 0) << "Missing output: " << name;
    }
}

void run_command_in_directory(const fs::path& directory, const std::string& command) {
    const fs::path expected_outputs = directory.parent_path() / "expected-outputs";
    write_file_atomically(expected_outputs, "");
    const fs::file_time_type start_time = fs::last_write_time(expected_outputs);
    const ProcessResult result =
        RunningProgram{{get_source_directory() / "tests/manual/session.sh", directory, command},
                       {{get_display_variable(), "REAL_CLVIEW=" + get_clview_executable().string(),
                         "EXPECTED_OUTPUTS=" + expected_outputs.string(),
                         "XDG_CONFIG_HOME=" + (directory.parent_path() / "config").string()}}}
            .wait_for_exit();
    ASSERT_EQ(result.status, 0) << result.out << result.err;
    EXPECT_THAT(result.out + result.err, testing::Not(testing::ContainsRegex("missing|failed|warning:")));
    check_expected_outputs(directory, read_file(expected_outputs), start_time);
}

// Saves a kernel under the name of its last function, or a view as view.json. A command in `section` must use the file.
void save_listing(const fs::path& directory, const Listing& listing, const Section& section) {
    if (listing.language == "text" || listing.language == "cpp") return;  // tests/install compiles the C++
    ASSERT_THAT(listing.language, testing::AnyOf("c", "json"));
    const std::vector<std::string> functions = find_all_matches("\n" + listing.text, R"(\n\w[\w ]* (\w+)\()");
    const std::string name = functions.empty() ? "view.json" : functions.back() + ".cl";
    EXPECT_THAT(section.commands, testing::Contains(testing::HasSubstr(name)));
    write_file_atomically(directory / name, listing.text);
}

class ManualPage : public testing::TestWithParam<std::string> {};

TEST_P(ManualPage, CommandsSucceed) {
    for (const Section& section : read_page(get_source_directory() / GetParam())) {
        SCOPED_TRACE(GetParam() + "#" + section.anchor);
        const fs::path directory = get_scratch_directory() / section.anchor / "work";
        if (!section.commands.empty() || !section.listings.empty()) copy_fixtures(directory);
        for (const Listing& listing : section.listings) save_listing(directory, listing, section);
        for (const std::string& command : section.commands) {
            SCOPED_TRACE(command);
            if (is_listed_as_not_run(command))
                check_without_running(command);
            else
                run_command_in_directory(directory, command);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, ManualPage, testing::ValuesIn(list_manual_pages()),
                         [](const auto& page) { return fs::path{page.param}.stem().string(); });

}  // namespace
}  // namespace clview::detail
