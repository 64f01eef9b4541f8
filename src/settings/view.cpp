#include "settings/view.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.h"
#include "io/image/image_file.h"
#include "io/video/frame_source.h"
#include "settings/kernel_names.h"

namespace clview::detail {

std::vector<std::string> Inputs::get_paths() const {
    std::vector<std::string> all_paths = files;
    if (is_environment_file()) all_paths.push_back(environment);
    return all_paths;
}

FileKind get_file_kind(const std::string& path) {
    const std::string extension = get_lower_extension(path);
    if (extension == ".cl") return FileKind::kernel;
    return is_frame_source(path) ? FileKind::image : FileKind::model;
}

std::vector<std::string> filter_files(const std::vector<std::string>& paths, FileKind kind) {
    std::vector<std::string> found;
    std::ranges::copy_if(paths, std::back_inserter(found),
                         [&](const auto& path) { return get_file_kind(path) == kind; });
    return found;
}

bool has_image_reader(const std::vector<std::string>& files, const Values& values) {
    const auto kernel = values.find("kernel");
    return !filter_files(files, FileKind::kernel).empty() ||
           (kernel != values.end() && !is_integrator_name(kernel->second));
}

Inputs add_input_files(Inputs inputs, const Values& values, const std::vector<std::string>& paths, bool append) {
    const auto remove_kind = [&](FileKind kind) {
        std::erase_if(inputs.files, [&](const auto& file) { return get_file_kind(file) == kind; });
    };
    const bool only_images = filter_files(paths, FileKind::image).size() == paths.size();
    if (!append && !only_images) inputs.files.clear();
    if (!append && only_images && !paths.empty()) remove_kind(FileKind::image);
    if (!filter_files(paths, FileKind::kernel).empty()) remove_kind(FileKind::kernel);
    for (const std::string& path : paths) inputs.files.push_back(fs::absolute(path));
    if (has_image_reader(inputs.files, values)) return inputs;

    for (const std::string& image : filter_files(inputs.files, FileKind::image)) {
        if (!is_high_dynamic_range_file(image))
            throw Error{
                fmt::format("Cannot open {}: it contains no saved view, and no kernel takes it as input.", image),
                Hint{"Pass a kernel with it, or use it as an environment map with --env."}};
        inputs.environment = image;
    }
    remove_kind(FileKind::image);
    return inputs;
}

std::string make_title(const Inputs& inputs) {
    if (inputs.files.empty()) return "Demo scene";
    const std::string first = fs::path{inputs.files.front()}.filename();
    return inputs.files.size() == 1 ? first : fmt::format("{} and {} more", first, inputs.files.size() - 1);
}

}  // namespace clview::detail
