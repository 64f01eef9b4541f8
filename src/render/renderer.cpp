#include "render/renderer.h"

#include <algorithm>
#include <cmath>

#include "process/fields.h"
#include "render/path_tracer_renderer.h"
#include "render/shading_renderer.h"
#include "render/user_kernel_renderer.h"

namespace clview::detail {

void start_program_build(AsyncTask<Program>& task, std::shared_ptr<Context> context, ProgramRequest request) {
    task.start([shared_context = std::move(context), build_request = std::move(request)](const std::stop_token&) {
        return shared_context->get_program(build_request);
    });
}

ProgramStatus make_program_status(const Program& program) {
    const ProgramBuild& build = *program.build;
    return {build.name, build.origin == ProgramOrigin::fresh, build.seconds, build.compile_seconds};
}

int get_filter_margin(const FilmSettings& film) {
    return static_cast<int>(std::ceil(std::max(film.filter_radius, 1.5F)));
}

bool needs_scene(const Inputs& inputs, const Settings& settings) {
    const std::optional<UserKernelSelection> selection = select_user_kernel(inputs, settings);
    return !selection || selection->get_kind() != SourceKind::plain;
}

std::string make_renderer_identity(const Inputs& inputs, const Settings& settings) {
    const std::optional<UserKernelSelection> selection = select_user_kernel(inputs, settings);
    if (!selection) return "tracer";
    Fields parts = selection->image_paths;
    parts.insert(parts.end(), {selection->file, selection->gallery_name, selection->voxel_file,
                               std::to_string(static_cast<int>(selection->get_kind()))});
    return pack_fields(parts);
}

std::unique_ptr<Renderer> make_renderer(const Inputs& inputs, const Settings& settings,
                                        const RendererOptions& options) {
    const std::optional<UserKernelSelection> selection = select_user_kernel(inputs, settings);
    if (!selection) return make_path_tracer_renderer(options, settings.kernel);
    if (selection->get_kind() == SourceKind::shading) return make_shading_renderer(options, *selection);
    return std::make_unique<UserKernelRenderer>(options, *selection);
}

}  // namespace clview::detail
