#include <malloc.h>
#include <set>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/view_options.h"
#include "job/merge_job.h"
#include "settings/view_migration.h"

namespace clview::detail {
namespace {

int run_merge(const ViewOptions& options) {
    // Each film reuses the memory that the previous one freed. Faulting in new pages would double the merge time.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    merge_to_file(options, make_console_callbacks());
    return 0;
}

}  // namespace

Command make_merge_command() {
    const auto arguments = std::make_shared<ViewOptions>();
    std::vector<Option> options = make_options(*arguments);
    std::erase_if(options, [](const Option& option) {
        return !std::set<std::string>{"FILE", "--set", "--reference", "--device", "--env"}.contains(option.names);
    });
    options.front().help =
        "Film files or a checkpoint of one job; then its model, if that has moved, and its user kernel, if any";
    options.insert(options.begin() + 1, {"-o,--output", "FILE", "A .film, .png, .jpg or .exr",
                                         [arguments](const std::string& path) { arguments->output = path; }, true});
    return {"merge", "Merge the film files of partial renders", options, [arguments] { return run_merge(*arguments); }};
}

}  // namespace clview::detail
