#include "job/file_conflicts.h"

#include <sys/stat.h>

#include <map>
#include <set>

#include <fmt/core.h>

#include "compute/program_build.h"
#include "core/atomic_file.h"
#include "core/error.h"
#include "core/numbered_files.h"
#include "job/view_files.h"
#include "settings/settings.h"

namespace clview::detail {
namespace {

using OutputKind = PlannedOutput::Kind;
using FileIdentity = std::pair<dev_t, ino_t>;

// Equal for all spellings of a path and all links to it. Empty unless it is an existing regular file.
std::optional<FileIdentity> get_file_identity(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return FileIdentity{status.st_dev, status.st_ino};
}

// The names in `directory` that exist or that are among `outputs`. No other name there can conflict with anything.
std::set<std::string> list_occupied_names(const fs::path& directory, const std::vector<PlannedOutput>& outputs) {
    const fs::path resolved_directory = resolve_output_path(directory / "name").parent_path();
    std::set<std::string> names;
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator{resolved_directory, missing})
        names.insert(entry.path().filename());
    for (const PlannedOutput& output : outputs)
        if (const fs::path path = resolve_output_path(output.path); path.parent_path() == resolved_directory)
            names.insert(path.filename());
    return names;
}

// Replaces each sequence and source dump by its files that can conflict.
std::vector<PlannedOutput> expand_outputs(const std::vector<PlannedOutput>& outputs, FrameRange frames) {
    std::vector<PlannedOutput> files;
    for (const PlannedOutput& output : outputs) {
        if (output.path.empty() || output.path == "-") continue;
        if (output.kind == OutputKind::source_dump) {
            for (const std::string& name : list_occupied_names(output.path, outputs))
                if (name.ends_with(source_dump_extension)) files.push_back({output.origin, output.path / name});
            continue;
        }
        files.push_back(output);
        if (output.kind != OutputKind::file_or_sequence || make_numbered_path(output.path, 0).empty()) continue;
        for (const std::string& name : list_occupied_names(output.path.parent_path(), outputs)) {
            const std::optional<int> frame = parse_frame_number(output.path, name);
            if (frame && *frame >= frames.first && *frame <= frames.last.value_or(*frame))
                files.push_back({output.origin, make_numbered_path(output.path, *frame)});
        }
    }
    return files;
}

void check_outputs_are_distinct(const std::vector<PlannedOutput>& outputs) {
    std::map<fs::path, const PlannedOutput*> by_path;
    for (const PlannedOutput& output : outputs) {
        if (is_written_through(output.path) && !get_file_identity(output.path)) continue;
        if (const auto [existing, is_new] = by_path.emplace(resolve_output_path(output.path), &output); !is_new)
            throw UsageError{
                fmt::format("{} and {} would both be written to {}.", existing->second->origin, output.origin,
                            output.path.string()),
                Hint{"Give each output its own path; with --each, use {name}, {ext}, {folder} or {index}."}};
    }
}

}  // namespace

void check_file_conflicts(const JobFiles& files, const View& view) {
    const std::vector<PlannedOutput> outputs =
        expand_outputs(files.outputs, parse_frame_range(resolve_settings({}, view.values).render.frames));
    check_outputs_are_distinct(outputs);

    std::map<FileIdentity, const PlannedOutput*> replaced;
    for (const PlannedOutput& output : outputs)
        if (const auto identity = get_file_identity(resolve_output_path(output.path));
            identity && output.kind != OutputKind::other_shard)
            replaced.emplace(*identity, &output);
    if (replaced.empty()) return;

    View all_inputs = view;
    for (const std::string& input : files.inputs)
        if (!std::ranges::contains(view.inputs.files, input)) all_inputs.inputs.files.push_back(input);
    for (const fs::path& input : list_input_files(all_inputs)) {
        const std::optional<FileIdentity> identity = get_file_identity(input);
        if (const auto found = identity ? replaced.find(*identity) : replaced.end(); found != replaced.end())
            throw UsageError{fmt::format("The output {} ({}) would replace the input {}.", found->second->path.string(),
                                         found->second->origin, input.string()),
                             Hint{"Choose another name or directory for the output."}};
    }
}

}  // namespace clview::detail
