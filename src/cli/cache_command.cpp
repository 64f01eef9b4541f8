#include <memory>

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/text_output.h"
#include "compute/program_cache.h"
#include "core/error.h"
#include "core/text.h"

namespace clview::detail {
namespace {

void list_cache() {
    const std::vector<CacheFile> files = ProgramCache{}.list_files();
    u64 total = 0;
    for (const CacheFile& file : files) {
        total += file.bytes;
        const auto entry = ProgramCache::read_entry(file.path);
        print_text("{:>7} KiB  {}\n", file.bytes / 1024,
                   entry
                       ? fmt::format("{:6.2f} s  {}  ({})", entry->compile_seconds, entry->key.name, entry->key.device)
                       : "damaged");
    }
    print_text("{} programs, {} of {}, in {}\n", files.size(), format_mebibytes(total),
               format_mebibytes(ProgramCache::default_limit_bytes), get_cache_directory().string());
}

void clear_cache() {
    const size_t count = ProgramCache{}.list_files().size();
    for (const char* subdirectory : {"programs", "trials"}) fs::remove_all(get_cache_directory() / subdirectory);
    print_text("Removed {} programs and the device trials from {}\n", count, get_cache_directory().string());
}

}  // namespace

Command make_cache_command() {
    const auto action = std::make_shared<std::string>("list");
    return {"cache",
            "List or clear the program cache",
            {{"ACTION", "list|clear", "The default is list", [action](const std::string& value) { *action = value; }}},
            [action] {
                if (*action == "list")
                    list_cache();
                else if (*action == "clear")
                    clear_cache();
                else
                    throw UsageError{fmt::format("Unknown cache action '{}'.", *action), Hint{"Use list or clear."}};
                return 0;
            }};
}

}  // namespace clview::detail
