#include <utility>

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/view_options.h"
#include "core/error.h"
#include "core/number.h"
#include "job/saved_view.h"
#include "settings/settings.h"
#include "ui/viewer.h"

namespace clview::detail {
namespace {

struct WindowArguments {
    ViewOptions view;
    ViewerOptions viewer{.log = print_message};
};

u64 parse_frame_count(const std::string& text) {
    const u64 count = parse_number<u64>(text).value_or(0);
    if (count == 0)
        throw UsageError{fmt::format("--quit-after is '{}'; expected a positive integer.", text),
                         Hint{"It is the number of frames to present before closing."}};
    return count;
}

// Whether `files` is a saved view that opens only after confirmation: one embedded in an image, or one that runs a user
// kernel.
bool needs_confirmation(const std::vector<std::string>& files) {
    if (files.size() != 1 || !contains_view(files.front())) return false;
    return get_file_kind(files.front()) == FileKind::image ||
           !filter_files(load_view(files.front()).inputs.files, FileKind::kernel).empty();
}

int open_window(WindowArguments& arguments) {
    ViewOptions& view = arguments.view;
    ViewerOptions& viewer = arguments.viewer;
    JobFiles files;
    if (!has_image_reader(view.files, view.values) && needs_confirmation(view.files)) {
        files.inputs = std::exchange(view.files, {});
        viewer.view_to_open = fs::absolute(files.inputs.front());
        if (get_file_kind(files.inputs.front()) != FileKind::image)
            files.inputs.append_range(load_view(files.inputs.front()).inputs.get_paths());
    }
    viewer.session = {view.device, load_job_view(view, std::move(files), print_message), view.fresh};
    if (!has_image_reader(view.files, view.values) && !view.values.contains("render.samples"))
        for (const std::string& file : view.files) restore_sample_limit(file, viewer.session.view.values);
    if (view.values.contains("render.size")) viewer.size = resolve_settings({}, view.values).render.get_image_size();
    viewer.screenshot_path = view.output;
    viewer.statistics_path = view.stats;
    return run_viewer(viewer);
}

}  // namespace

Command make_window_command() {
    using Text = const std::string&;
    const auto arguments = std::make_shared<WindowArguments>();
    ViewOptions& view = arguments->view;
    ViewerOptions& viewer = arguments->viewer;
    std::vector<Option> options = make_options(view);
    options.insert(options.end(),
                   {
                       {"-o,--output", "FILE", "Save the image at exit: .png, .jpg or .exr",
                        [&view](Text path) { view.output = path; }},
                       make_setting_option(view.values, "--interop", "MODE", "window.interop",
                                           "OpenCL-OpenGL interop mode: auto, texture, pbo or copy"),
                       make_flag("--egl", "Create the GL context through EGL", viewer.use_egl),
                       {"--quit-after", "FRAMES", "Close after this many frames, or when the image is finished",
                        [&viewer](Text text) { viewer.frame_limit = parse_frame_count(text); }},
                   });
    return {"", "An OpenCL path tracer and kernel workbench. Opens the files in a window, or a demo scene.", options,
            [arguments] { return open_window(*arguments); }};
}

}  // namespace clview::detail
