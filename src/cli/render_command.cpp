#include <set>

#include <clview/renderer.h>
#include <fmt/core.h>

#include "api/file_request.h"
#include "cli/batch_log.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/crash_guard.h"
#include "cli/user_kernel_options.h"
#include "job/batch_job.h"

namespace clview::detail {
namespace {

struct RenderArguments {
    ViewOptions view;
    FileOptions outputs;
    bool is_batch = false;
};

std::array<double, 2> parse_orbit(const std::string& text) {
    glm::dvec2 degrees{0};
    parse_value(make_param(degrees, {.key = "--orbit"}), text);
    if (!text.contains(','))
        throw UsageError{fmt::format("Invalid --orbit value '{}'.", text), Hint{"Give AZIMUTH,ELEVATION in degrees."}};
    return {degrees.x, degrees.y};
}

int run_render(RenderArguments& arguments) {
    const ViewOptions& view = arguments.view;
    arguments.outputs.statistics = view.stats;
    arguments.outputs.source_dump_directory = view.source_dump_directory;
    const JobCallbacks console = make_console_callbacks();
    if (arguments.is_batch)
        return render_batch(make_file_render_request(view, arguments.outputs), console, print_batch_item) > 0 ? 1 : 0;

    clview::Scene scene = clview::Scene::open({view.files.begin(), view.files.end()});
    scene.set_environment(view.environment);
    clview::Settings settings;
    for (const auto& [key, value] : view.values) settings.set(key, value);

    const FileJob job{scene, settings, arguments.outputs, console.log};
    if (job.runs_user_kernel()) fork_crash_guard();
    clview::Renderer renderer{{.device = view.device,
                               .bypass_program_cache = view.fresh,
                               .log = console.log,
                               .on_kernel_timeout = console.on_kernel_timeout,
                               .on_files_opened = console.on_files_opened}};
    renderer.render_to_files(job, {.on_progress = console.progress,
                                   .stop_token = console.stop_token,
                                   .on_sampling_start = console.on_sampling_start});
    return 0;
}

std::vector<Option> make_options(RenderArguments& arguments, const std::string& output_help) {
    using Text = const std::string&;
    std::vector<Option> options = make_options(arguments.view);
    options.insert(options.begin() + 1, {{"-o,--output", "FILE", output_help, [&arguments](Text path) {
                                              arguments.outputs.output = fs::path{path.empty() ? "." : path};
                                          }}});
    options.insert(
        options.end(),
        {require_positive(make_setting_option(arguments.view.values, "--noise", "ERROR", "render.noise",
                                              "Stop at this estimated relative error, such as 0.02")),
         {"--shard", "I/N", "Render shard I of N of the samples, frames or models; auto in a Slurm job array",
          [&arguments](Text text) { arguments.outputs.shard = text.empty() ? " " : text; }},
         make_flag("--each", "Render each model separately, to an output pattern such as {name}.png",
                   arguments.is_batch)});
    return options;
}

}  // namespace

Command make_render_command() {
    const auto arguments = std::make_shared<RenderArguments>();
    std::vector<Option> options = make_options(
        *arguments,
        ".png or .jpg as displayed, .exr for linear radiance, or .film for `merge`; for frames a name with "
        "%04d, a video, or - for raw output");
    options.push_back({"--orbit", "AZ,EL", "Frame the model from this azimuth and elevation, in degrees",
                       [arguments](const std::string& text) { arguments->outputs.orbit_degrees = parse_orbit(text); }});
    options.append_range(make_user_kernel_output_options(arguments->outputs));
    return {"render", "Render images or video without a window", options,
            [arguments] { return run_render(*arguments); }};
}

// A bake is a render with other defaults, whose paths start at texels.
Command make_bake_command() {
    using Text = const std::string&;
    const auto arguments = std::make_shared<RenderArguments>();
    Values& values = arguments->view.values;
    values = {
        {"bake.mode", "lightmap"}, {"render.size", "1024,1024"}, {"trace.denoise", "false"}, {"film.tone_map", "none"}};
    std::vector<Option> options =
        make_options(*arguments, ".exr for linear values, .png or .jpg in sRGB, or .film for `merge`");
    const std::set<std::string> supported_options{"FILE",   "-o,--output", "--size",  "--samples", "--time", "--noise",
                                                  "--seed", "--device",    "--env",   "--bounces", "--clay", "--kernel",
                                                  "--set",  "--fresh",     "--stats", "--shard",   "--each"};
    std::erase_if(options, [&](const Option& option) { return !supported_options.contains(option.names); });
    options[0].help = "Models, and an environment map";
    options[1].required = true;
    options.insert(options.begin() + 2,
                   {make_setting_option(values, "--mode", "NAME", "bake.mode",
                                        "ao, irradiance, lightmap (irradiance over pi; the default) or full"),
                    make_setting_option(values, "--uv", "SET", "bake.uv", "The UV set to bake into: 0 or 1"),
                    {"--object", "NAME", "Bake only this object (repeatable); the others still cast shadows",
                     [&values](Text name) { values["bake.objects"] += name + "\n"; }},
                    make_setting_option(values, "--distance", "UNITS", "bake.distance",
                                        "Maximum occluder distance for ambient occlusion"),
                    make_setting_option(values, "--padding", "TEXELS", "bake.padding", "Dilation of the UV islands"),
                    {"--denoise", "", "Denoise the baked map", [&values](Text) { values["trace.denoise"] = "true"; }},
                    {"--allow-overlap", "", "Allow overlapping UVs, such as mirrored ones",
                     [&values](Text) { values["bake.overlap"] = "true"; }}});
    return {"bake", "Bake lighting into a model's UV layout", options, [arguments] {
                const ViewOptions& view = arguments->view;
                if (filter_files(view.files, FileKind::model).empty()) throw UsageError{"bake requires a model file."};
                if (view.values.at("bake.mode") == "off")
                    throw UsageError{"--mode is 'off'; expected ao, irradiance, lightmap or full."};
                return run_render(*arguments);
            }};
}

}  // namespace clview::detail
