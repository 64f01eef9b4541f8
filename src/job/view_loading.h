// Builds the view that a job renders from input files, saved views and overriding values.
#pragma once

#include "core/file.h"
#include "job/file_conflicts.h"
#include "job/job_callbacks.h"
#include "settings/view.h"

namespace clview::detail {

struct ViewOptions {
    std::vector<std::string> files;
    std::string environment;
    Values values;
    std::string device = "auto";
    bool fresh = false;
    fs::path output;
    bool is_for_other_models = false;  // a saved view in `files` is applied to other models than its own
    bool may_write_frames = false;     // `output` may be a video, a stream, a numbered pattern or a film file
    fs::path stats;
    fs::path source_dump_directory;
};

// Makes an entry of ViewOptions::files absolute; "-" is the standard input.
std::string resolve_input_path(const std::string& file);

// Makes a value of --env absolute if it names an existing file and no built-in environment.
std::string resolve_environment_source(const std::string& source);

// Builds the view from options.files, with the options overriding any saved view among them. Throws for invalid values,
// unwritable outputs and file conflicts. `files` lists further inputs and outputs to check.
View load_job_view(const ViewOptions& options, JobFiles files, const LogCallback& log);

// Sets the values that depend on the output format. load_job_view() calls it too.
void apply_output_defaults(View& view, const ViewOptions& options);

// Applies `options` to a view that was read from the file `origin`. Does not check the outputs.
View override_view(View saved, const fs::path& origin, const ViewOptions& options, const LogCallback& log);

// Throws UsageError unless `path` has the extension of an image or a film file.
void check_output_extension(const fs::path& path);

}  // namespace clview::detail
