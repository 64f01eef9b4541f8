#include "cli/view_options.h"

#include <fmt/core.h>

#include "cli/user_kernel_options.h"
#include "compute/program_build.h"
#include "core/error.h"
#include "core/text.h"
#include "settings/edits.h"
#include "settings/settings.h"

namespace clview::detail {
namespace {

// Error messages name `option` instead of `key`.
void set_from_option(Values& values, const std::string& option, const std::string& key, const std::string& text) {
    Settings settings;
    Param param = find_param(describe_params(settings), key);
    param.info.key = option;
    parse_value(param, text);
    values[key] = format_value(param);
}

void set_size(Values& values, const std::string& text) {
    const std::string lower = to_lower_case(text);
    const std::vector<std::string_view> sides = split_text(lower, "x,");
    if (sides.size() != 2)
        throw UsageError{fmt::format("Invalid --size value '{}'.", text),
                         Hint{"Give WIDTHxHEIGHT, such as 1920x1080."}};
    set_from_option(values, "--size", "render.size", fmt::format("{},{}", sides[0], sides[1]));
}

void set_key_value(Values& values, const std::string& text) {
    // The part name in an edit's key may contain '=', and its value never does.
    const size_t equals = is_edit_key(text) ? text.rfind('=') : text.find('=');
    if (equals == std::string::npos)
        throw UsageError{fmt::format("'{}' is not KEY=VALUE.", text), Hint{"`clview settings` lists the keys."}};
    values[std::string{trim_whitespace(std::string_view{text}.substr(0, equals))}] = text.substr(equals + 1);
}

}  // namespace

Option make_setting_option(Values& values, std::string names, std::string value_name, const std::string& key,
                           std::string help) {
    const auto parse = [&values, names, key](const std::string& text) { set_from_option(values, names, key, text); };
    return {std::move(names), std::move(value_name), std::move(help), parse};
}

Option require_positive(Option option) {
    option.parse = [parse = option.parse, names = option.names](const std::string& text) {
        parse(text);
        if (text.find_first_of("123456789") == std::string::npos)
            throw UsageError{fmt::format("{} must be greater than 0.", names)};
    };
    return option;
}

std::vector<Option> make_options(ViewOptions& options) {
    using Text = const std::string&;
    Values& values = options.values;
    const auto make_setting = [&values](const char* name, const char* value_name, const char* key, const char* help) {
        return make_setting_option(values, name, value_name, key, help);
    };
    std::vector<Option> all{
        {"FILE", "PATH", "Models, a user kernel and its input images, an environment map or a saved view",
         [&](Text path) { options.files.push_back(path); }},
        {"--size", "WxH", "Image size in pixels, up to 16384 per side", [&](Text text) { set_size(values, text); }},
        require_positive(make_setting("--samples", "N", "render.samples", "Samples per pixel")),
        require_positive(make_setting("--time", "SECONDS", "render.seconds", "Approximate render time limit")),
        make_setting("--seed", "N", "trace.seed", "Random seed"),
        {"--device", "CHOICE", "auto, cpu, gpu, all or an index from `clview devices`",
         [&](Text text) { options.device = text; }},
        make_setting("--eye", "X,Y,Z", "camera.eye", "Camera position; Y is up"),
        make_setting("--target", "X,Y,Z", "camera.target", "Camera look-at point"),
        make_setting("--up", "X,Y,Z", "camera.up", "Camera up vector"),
        make_setting("--fov", "DEGREES", "camera.fov", "Vertical field of view"),
        {"--env", "SOURCE", "Environment light: an environment map, R,G,B, studio, sky or none",
         [&](Text text) { options.environment = resolve_environment_source(text); }},
        make_setting("--bounces", "N", "trace.bounces", "Maximum path depth; 1 is direct lighting only"),
        make_setting("--clay", "ALBEDO", "trace.clay", "Override all materials with diffuse grey"),
        make_setting("--filter", "NAME", "film.filter", "Reconstruction filter: box, preview or gaussian"),
        {"--reference", "", "Unbiased: no denoiser, firefly clamp, adaptive stopping or shadow catcher",
         [&](Text) { values["trace.reference"] = "true"; }},
        make_setting("--kernel", "NAME", "kernel", "A built-in kernel, such as wavefront, megakernel or preview"),
        {"--set", "KEY=VALUE", "Any setting from `clview settings`, or a kernel's parameter",
         [&](Text text) { set_key_value(values, text); }},
        make_flag("--fresh", "Compile from source, bypassing the program cache and the driver's cache", options.fresh),
        {"--dump-source", "DIRECTORY", "Write each program's source to this directory, with includes expanded",
         [&](Text path) { dump_sources_to(options.source_dump_directory = path); }},
        {"--stats", "FILE", "Write timings and memory use as JSON at exit", [&](Text path) { options.stats = path; }},
        {"--frames", "FIRST:LAST", "Render these frames of an animation or a stream",
         [&](Text text) { parse_frame_range(values["render.frames"] = text); }},
        require_positive(
            make_setting("--turntable", "SECONDS", "render.turntable", "Render a turntable with this period")),
        require_positive(make_setting("--fps", "N", "render.fps", "Frames per second; sets the time step")),
    };
    all.append_range(make_user_kernel_options(options));
    return all;
}

}  // namespace clview::detail
