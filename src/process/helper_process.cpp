#include "process/helper_process.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "core/error.h"
#include "core/file.h"

namespace clview::detail {
namespace {

constexpr const char* helper_name = "clview-helper";

std::array<fs::path, 2> list_helper_paths() {
    Dl_info info{};
    link_map* module = nullptr;
    dladdr1(helper_name, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    // Unlike the module's name, its origin does not depend on the working directory.
    std::array<char, PATH_MAX> origin{};
    const bool is_shared_library =
        module != nullptr && *module->l_name != '\0' && dlinfo(module, RTLD_DI_ORIGIN, origin.data()) == 0;
    const fs::path directory =
        is_shared_library ? fs::weakly_canonical(origin.data()) : fs::read_symlink("/proc/self/exe").parent_path();
    // NOLINTNEXTLINE(bugprone-branch-clone): the two differ for a multiarch library directory
    const fs::path installed = is_shared_library ? CLVIEW_HELPER_FROM_LIBDIR : CLVIEW_HELPER_FROM_BINDIR;
    return {directory / helper_name, (directory / installed / helper_name).lexically_normal()};
}

}  // namespace

ChildProcess start_helper(std::string_view mode, const std::string& argument) {
    static const std::array<fs::path, 2> helper_paths = list_helper_paths();
    for (const fs::path& path : helper_paths)
        if (access(path.c_str(), X_OK) == 0)
            return ChildProcess{{path, std::string{mode}, argument},
                                {.redirects = {{.child = STDOUT_FILENO}, {.child = STDERR_FILENO}}}};
    throw Error{
        "Cannot find the helper executable at " + helper_paths[0].string() + " or " + helper_paths[1].string() + ".",
        Hint{"Reinstall clview, or copy clview-helper from the same build to one of these paths."}};
}

}  // namespace clview::detail
