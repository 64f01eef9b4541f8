#include "job/view_loading.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/external_files.h"
#include "core/numbered_files.h"
#include "core/text.h"
#include "io/video/ffmpeg.h"
#include "io/video/frame_source.h"
#include "job/film_file.h"
#include "job/image_output.h"
#include "job/saved_view.h"
#include "job/view_files.h"

namespace clview::detail {
namespace {

void check_output_path(const fs::path& path) {
    if (path == "-") return;
    if (!is_video_file(path) && get_lower_extension(path) != ".raw") check_output_extension(path);
    if (make_numbered_path(path, 0).empty())
        check_writable(path);
    else
        create_parent_directory(path);
}

// A kernel is executable code, so a saved view may run one only if a kernel is among the explicit inputs.
void check_kernels_are_explicit(const std::string& view_file, const View& view,
                                const std::vector<std::string>& input_files) {
    for (const std::string& kernel : filter_files(view.inputs.files, FileKind::kernel))
        if (filter_files(input_files, FileKind::kernel).empty())
            throw Error{fmt::format("{} runs the kernel {}, which is not among the input files.", view_file, kernel),
                        Hint{"If you trust it, add it to the command line."}};
}

std::vector<std::string> get_absolute_input_files(const ViewOptions& options) {
    std::vector<std::string> input_files;
    std::ranges::transform(options.files, std::back_inserter(input_files), resolve_input_path);
    return input_files;
}

// Files that `options` names or overrides are the user's choice, and are not logged.
void log_external_files(View view, const std::string& view_file, const ViewOptions& options, const LogCallback& log) {
    for (const std::string& file : get_absolute_input_files(options)) std::erase(view.inputs.files, file);
    for (const auto& entry : options.values) view.values.erase(entry.first);
    if (!options.environment.empty()) view.inputs.environment.clear();
    if (const std::vector<fs::path> files = list_external_files(view, view_file); !files.empty())
        log(describe_external_files(view_file, files));
}

View combine_view(View view, const std::string& view_file, std::vector<std::string> input_files,
                  const ViewOptions& options, const LogCallback& log) {
    const bool kernel_reads_images = has_image_reader(input_files, options.values);
    check_kernels_are_explicit(view_file, view, input_files);
    // Inputs that the view already has are dropped; any other input replaces the view's files of the same kind.
    for (const std::string& known : view.inputs.get_paths()) std::erase(input_files, known);
    for (const std::string& file : input_files)
        std::erase_if(view.inputs.files,
                      [&](const auto& view_input) { return get_file_kind(view_input) == get_file_kind(file); });
    if (!view_file.empty()) log_external_files(view, view_file, options, log);
    if (options.values.contains("render.seconds") || options.values.contains("render.noise"))
        view.values.erase("render.samples");
    for (const auto& [key, value] : options.values) view.values[key] = value;
    resolve_settings({}, view.values);
    // A user kernel defines further keys, which the engine validates after the build.
    if (!kernel_reads_images && !has_image_reader(view.inputs.files, view.values)) {
        Settings settings;
        const std::vector<Param> known = describe_params(settings);
        for (const auto& entry : options.values)
            if (!is_edit_key(entry.first)) find_param(known, entry.first);
    }
    view.inputs = add_input_files(view.inputs, view.values, input_files, true);
    if (!options.environment.empty()) view.inputs.environment = options.environment;
    return view;
}

View load_input_view(const ViewOptions& options, const LogCallback& log) {
    std::vector<std::string> input_files = get_absolute_input_files(options);
    const auto holds_raw_frames = [](const std::string& file) {
        return file == standard_input_path || get_lower_extension(file) == ".raw";
    };
    if (options.values.contains("input.raw") && std::ranges::none_of(input_files, holds_raw_frames))
        input_files.emplace_back(standard_input_path);
    const bool kernel_reads_images = has_image_reader(input_files, options.values);
    const auto saved = std::ranges::find_if(input_files, [&](const std::string& file) {
        return !(kernel_reads_images && get_file_kind(file) == FileKind::image) && contains_view(file);
    });
    if (saved == input_files.end()) return combine_view({}, "", input_files, options, log);
    const std::string view_file = std::move(*saved);
    input_files.erase(saved);
    View view = load_view(view_file, input_files);
    const auto is_other_model = [&](const std::string& file) {
        return get_file_kind(file) == FileKind::model && !std::ranges::contains(view.inputs.files, file);
    };
    if (options.is_for_other_models || std::ranges::any_of(input_files, is_other_model))
        erase_stored_lighting(view.values);
    return combine_view(std::move(view), view_file, input_files, options, log);
}

}  // namespace

std::string resolve_input_path(const std::string& file) {
    return fs::absolute(file.empty() ? "." : file == "-" ? standard_input_path : file);
}

std::string resolve_environment_source(const std::string& source) {
    std::error_code ignored;
    const bool is_built_in = source == "none" || source == "studio" || source == "sky";
    return !is_built_in && fs::exists(source, ignored) ? fs::absolute(source).string() : source;
}

void apply_output_defaults(View& view, const ViewOptions& options) {
    // lighting.unlit_scale compensates for the exposure, which is not applied to an EXR.
    if (get_lower_extension(options.output) == ".exr" && !options.values.contains("lighting.unlit_scale") &&
        needs_scene(view.inputs, resolve_settings({}, view.values)))
        view.values["lighting.unlit_scale"] = "1";
}

View load_job_view(const ViewOptions& options, JobFiles files, const LogCallback& log) {
    if (options.may_write_frames && !options.output.empty())
        check_output_path(options.output);
    else if (!options.output.empty())
        check_image_path(options.output);
    if (!options.stats.empty()) check_output_writable(options.stats);

    View view = load_input_view(options, log);
    apply_output_defaults(view, options);
    using Kind = PlannedOutput::Kind;
    files.outputs.push_back(
        {"--output", options.output, options.may_write_frames ? Kind::file_or_sequence : Kind::file});
    files.outputs.push_back({"--stats", options.stats});
    files.outputs.push_back({"--dump-source", options.source_dump_directory, Kind::source_dump});
    files.inputs.append_range(get_absolute_input_files(options));
    check_file_conflicts(files, view);
    return view;
}

View override_view(View saved, const fs::path& origin, const ViewOptions& options, const LogCallback& log) {
    return combine_view(std::move(saved), origin, get_absolute_input_files(options), options, log);
}

void check_output_extension(const fs::path& path) {
    if (!is_film_file(path)) check_image_extension(path);
}

}  // namespace clview::detail
