// Checks that no output of a job replaces an input or another output.
#pragma once

#include "core/file.h"
#include "settings/view.h"

namespace clview::detail {

struct PlannedOutput {
    enum class Kind {
        file,
        file_or_sequence,  // a %d in the name may stand for the numbers in render.frames
        source_dump,       // the directory of --dump-source
        other_shard,       // a file that another process of the same job writes
    };

    std::string origin;  // for messages: the option, or the model of a batch
    fs::path path;       // if it is empty or "-", the entry is ignored
    Kind kind = Kind::file;
};

struct JobFiles {
    std::vector<PlannedOutput> outputs;
    std::vector<std::string> inputs;  // in addition to those of the view
};

// Throws UsageError if two outputs resolve to the same path, or if an output is the same file as one of files.inputs,
// one of the view's inputs, or a file that any of those references. Devices and FIFOs are exempt. References are listed
// only if an output already exists.
void check_file_conflicts(const JobFiles& files, const View& view);

}  // namespace clview::detail
