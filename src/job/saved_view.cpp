#include "job/saved_view.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.h"
#include "core/hash.h"
#include "core/json.h"
#include "io/image/image_file.h"
#include "job/recent_files.h"
#include "settings/edits.h"
#include "settings/setting_flags.h"
#include "settings/settings.h"
#include "settings/view_migration.h"

namespace clview::detail {
namespace {

constexpr int view_version = 2;

// For a directory or a numbered pattern, the path itself is hashed.
std::string hash_input_file(const std::string& path) {
    std::error_code ignored;
    return compute_content_hash(fs::is_regular_file(path, ignored) ? read_file(path) : path);
}

std::string format_view_json(const View& view, const std::function<Json(const std::string&)>& make_reference) {
    Json json{{"clview_view", view_version}, {"files", Json::array()}};
    for (const std::string& file : view.inputs.files) json["files"].push_back(make_reference(file));
    if (view.inputs.is_environment_file())
        json["environment"] = make_reference(view.inputs.environment);
    else if (!view.inputs.environment.empty())
        json["environment"] = view.inputs.environment;
    json["values"] = view.values;
    return format_json(json, {.indent = 2, .strict_utf8 = true}) + "\n";
}

// Accepts unquoted values such as 8, true and [0, 1, 0], for views that were edited by hand.
std::string format_json_value(const Json& value) {
    if (value.is_string()) return value;
    const std::string text = format_json(value);
    return value.is_array() ? text.substr(1, text.size() - 2) : text;
}

Error make_invalid_view_error(const fs::path& path, std::string_view cause) {
    return Error{fmt::format("{} is not a valid view: {}.", path.string(), cause)};
}

Json parse_view_json(const std::string& text, const fs::path& path) {
    try {
        return parse_json(text);
    } catch (const Error& error) {
        throw make_invalid_view_error(path, error.what());
    }
}

View parse_view(const Json& json, const std::function<std::string(const Json&)>& resolve_file) {
    View view;
    for (const Json& file : json.value("files", Json::array())) view.inputs.files.push_back(resolve_file(file));
    const Json environment = json.value("environment", Json(""));
    view.inputs.environment = environment.is_string() ? environment.get<std::string>() : resolve_file(environment);
    const Json values = json.value("values", Json::object());
    for (const auto& item : values.items()) view.values[item.key()] = format_json_value(item.value());
    view.stored_index_keys = find_index_edit_keys(view.values);
    return view;
}

std::string find_file_by_hash(const fs::path& png_path, const std::string& hash, std::vector<std::string> candidates) {
    for (std::string& recent : load_recent_files()) candidates.push_back(std::move(recent));
    for (const std::string& candidate : candidates) {
        try {
            if (hash_input_file(candidate) == hash) return candidate;
        } catch (const Error&) {
            continue;
        }
    }
    throw Error{fmt::format("{} was rendered from a file whose content hash matches no input and no recent file.",
                            png_path.string()),
                Hint{"List that file after the image on the command line, or open it once."}};
}

std::string quote_for_shell(const std::string& argument) {
    const auto is_safe_character = [](unsigned char c) {
        return std::isalnum(c) || std::string_view{"-_./,=:+%@"}.contains(c);
    };
    if (!argument.empty() && std::ranges::all_of(argument, is_safe_character)) return argument;
    std::string quoted = "'";
    for (const char c : argument) quoted += c == '\'' ? std::string{"'\\''"} : std::string{c};
    return quoted + "'";
}

std::string serialize_relative_view(const fs::path& path, const View& view) {
    const fs::path directory = fs::absolute(path).parent_path();
    const auto make_relative_reference = [&](const std::string& file) {
        // Only directories are resolved: a symlinked model finds its textures next to the link.
        const fs::path target{file};
        return Json{{"path", (fs::proximate(target.parent_path(), directory) / target.filename()).lexically_normal()}};
    };
    return format_view_json(view, make_relative_reference);
}

}  // namespace

View make_portable_view(const SceneInfo& scene_info, const Values& values) {
    View view{scene_info.inputs};
    Settings defaults;
    const Values default_values = get_values(describe_params(defaults));
    for (OwnedParam setting : scene_info.params) {
        const std::string& key = setting.info.key;
        const ParamFlags flags = setting.info.flags;
        if (has_flag(flags, ParamFlags::window_only)) continue;
        const std::string default_value = format_value(setting.get_param());
        if (key == lighting_method_key)
            view.values[key] = "fixed";
        else if (const auto set = values.find(key); set != values.end())
            view.values.insert(*set);
        else if (has_flag(flags, ParamFlags::always_saved) ||
                 (has_flag(flags, ParamFlags::chosen_on_opening) && default_value != default_values.at(key)))
            view.values[key] = default_value;
    }
    // SceneInfo::params includes neither. scene.camera also selects the orthographic projection.
    for (const auto& entry : values)
        if (is_edit_key(entry.first) || entry.first == "scene.camera") view.values.insert(entry);
    view.values = rename_index_edits(std::move(view.values), scene_info.named_edit_keys);
    return view;
}

void save_view(const fs::path& path, const View& view) {
    try {
        write_file_atomically(path, serialize_relative_view(path, view));
    } catch (const Json::type_error&) {
        throw Error{fmt::format("Cannot write {}: an input path is not valid UTF-8.", path.string())};
    }
}

std::string serialize_view(const fs::path& path, const View& view) {
    try {
        return serialize_relative_view(path, view);
    } catch (const Json::type_error&) {
        return serialize_relative_view(path, {{}, view.values});
    }
}

std::string serialize_anonymous_view(const View& view) {
    View anonymous = view;
    std::erase_if(anonymous.values, [](const auto& entry) {
        return has_setting_flag(entry.first, ParamFlags::requires_trust) && entry.second.contains('/');
    });
    return format_view_json(anonymous, [](const std::string& file) { return Json{{"xxh128", hash_input_file(file)}}; });
}

bool contains_view(const fs::path& path) {
    const std::string extension = get_lower_extension(path);
    return extension == ".json" || (extension == ".png" && read_png_text(path).contains(png_view_keyword));
}

View load_view(const fs::path& path, const std::vector<std::string>& candidates) {
    constexpr u64 max_view_bytes = 16U << 20U;
    if (get_lower_extension(path) == ".png")
        return parse_saved_view(read_png_text(path)[png_view_keyword], path, candidates);
    if (std::error_code missing; fs::file_size(path, missing) > max_view_bytes && !missing)
        throw make_invalid_view_error(path, "it is larger than 16 MiB");
    return parse_saved_view(read_file(path), path, candidates);
}

View parse_saved_view(const std::string& text, const fs::path& path, const std::vector<std::string>& candidates) {
    const bool is_png = get_lower_extension(path) == ".png";
    const auto resolve_file = [&](const Json& file) -> std::string {
        if (is_png) return find_file_by_hash(path, file.at("xxh128"), candidates);
        const fs::path stored_path =
            fs::absolute(path).parent_path() / (file.is_string() ? file : file.at("path")).get<std::string>();
        return fs::weakly_canonical(stored_path.parent_path()) / stored_path.filename();
    };
    try {
        const Json json = parse_view_json(text, path);
        if (!json.contains("clview_view"))
            throw Error{fmt::format("{} is JSON, but not a view saved by clview.", path.string())};
        if (json.at("clview_view").get<int>() > view_version)
            throw Error{fmt::format("{} was saved by a newer clview.", path.string()),
                        Hint{"Update clview to open it."}};
        View view = parse_view(json, resolve_file);
        if (json.at("clview_view").get<int>() < 2) view.values.merge(get_view_1_defaults());
        // Built-in kernels run without confirmation, so a view must not inject build options or buffers into them.
        if (filter_files(view.inputs.files, FileKind::kernel).empty())
            std::erase_if(view.values,
                          [](const auto& entry) { return has_setting_flag(entry.first, ParamFlags::requires_trust); });
        return view;
    } catch (const Json::exception& error) {
        const std::string_view cause = error.what();
        throw make_invalid_view_error(path, cause.substr(cause.find("] ") + 2));
    }
}

void restore_sample_limit(const fs::path& path, Values& values) {
    if (get_lower_extension(path) != ".png") return;
    const std::string limit = read_png_text(path)[png_sample_limit_keyword];
    if (limit == "0")
        values.erase("render.samples");
    else if (!limit.empty())
        values["render.samples"] = limit;
}

std::string format_render_command(const View& view, const std::string& output) {
    std::string line = "clview render";
    for (const std::string& file : view.inputs.files) line += " " + quote_for_shell(file);
    if (!view.inputs.environment.empty()) line += " --env " + quote_for_shell(view.inputs.environment);
    for (const auto& [key, value] : view.values) line += " --set " + quote_for_shell(fmt::format("{}={}", key, value));
    return line + " -o " + quote_for_shell(output);
}

}  // namespace clview::detail
