#include "job/view_files.h"

#include "core/external_files.h"
#include "core/numbered_files.h"
#include "io/array_file.h"
#include "io/image/environment_file.h"
#include "io/model/referenced_files.h"
#include "user_kernel/parse/prepared_source.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {
namespace {

std::vector<fs::path> expand_sequence(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored) ? std::vector{path} : list_numbered_files(path);
}

std::vector<fs::path> list_kernel_sources(const fs::path& kernel, const Values& values) {
    try {
        UserKernelSettings settings;
        if (const auto options = values.find("effect.options"); options != values.end())
            settings.build_options = options->second;
        return PreparedSource{{.source = load_source_file(kernel)}, settings}.expanded.dependencies;
    } catch (const std::exception&) {
        return {};  // the build reports the error
    }
}

// All inputs but models and kernels.
std::vector<fs::path> list_data_files(const View& view) {
    std::vector<fs::path> files;
    for (const std::string& image : filter_files(view.inputs.files, FileKind::image))
        files.append_range(expand_sequence(image));
    for (const auto& [key, value] : view.values)
        if (const auto file = get_fill_path(value); file && key.starts_with(buffer_key_prefix)) files.push_back(*file);
    try {
        if (!view.inputs.environment.empty()) files.append_range(list_environment_files(view.inputs.environment));
    } catch (const Error&) {
        return files;  // an incomplete cube map, which loading reports
    }
    return files;
}

}  // namespace

std::vector<fs::path> list_input_files(const View& view) {
    std::vector<fs::path> files = list_data_files(view);
    for (const std::string& kernel : filter_files(view.inputs.files, FileKind::kernel)) {
        files.emplace_back(kernel);
        files.append_range(list_kernel_sources(kernel, view.values));
    }
    for (const std::string& model : filter_files(view.inputs.files, FileKind::model)) {
        for (const fs::path& frame : expand_sequence(model)) {
            files.push_back(frame);
            files.append_range(list_referenced_files(frame));
        }
    }
    return files;
}

std::vector<fs::path> list_external_files(const View& view, const fs::path& view_file) {
    std::vector<fs::path> files;
    if (get_lower_extension(view_file) == ".png") return files;
    for (const fs::path& file : list_data_files(view))
        if (auto external = resolve_if_external(file, view_file)) files.push_back(std::move(*external));
    return files;
}

}  // namespace clview::detail
