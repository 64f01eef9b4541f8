#include "user_kernel/workbench/gallery.h"

#include <fmt/core.h>

#include "core/embedded.h"

namespace clview::detail {

const std::vector<std::string>& get_gallery_names() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> stems;
        for (const auto& file : get_embedded_files())
            if (file.first.starts_with("kernels/gallery/")) stems.push_back(fs::path{file.first}.stem().string());
        return stems;
    }();
    return names;
}

SourceFile get_gallery_source(const std::string& name) {
    return load_embedded_source(fmt::format("gallery/{}.cl", name));
}

fs::path copy_from_gallery(const std::string& name, const fs::path& directory) {
    fs::path path = directory / (name + ".cl");
    for (int number = 2; fs::exists(fs::symlink_status(path)); ++number)
        path = directory / fmt::format("{}-{}.cl", name, number);
    write_file_atomically(path, get_gallery_source(name).text);
    return path;
}

}  // namespace clview::detail
