#pragma once

#include <optional>
#include <string>

#include "core/file.h"
#include "job/shard.h"

namespace clview::detail {

class Engine;

// A parsed --shard value, whose count may still have to be inferred.
struct ShardRequest {
    int number = 1;                // from 1 to the count; 0 is the same as the count
    std::optional<int> count = 1;  // empty for auto
    fs::path output_pattern;       // the output before {shard} was replaced

    [[nodiscard]] bool is_partial() const { return count != 1; }
    [[nodiscard]] fs::path get_output(int shard_number) const;
};

// Parses `text`: I/N, auto/N, auto or "". {shard} in `output` implies auto, which reads the Slurm job array's
// variables, and is replaced by the shard's number. Throws UsageError.
ShardRequest parse_shard_request(const std::string& text, fs::path& output);

// For frames and files: auto takes the count from the size of the job array. Throws UsageError.
Shard resolve_shard(const ShardRequest& request);

// For a film of the ready engine's job. A resubmitted subset of an array looks like a smaller array, so auto takes the
// count from the films of this job that already exist. Throws UsageError if the shard would replace a film of this job
// that holds another sample range, unless, under auto, the job's other films hold those samples too.
Shard resolve_film_shard(const ShardRequest& request, const Engine& engine);

}  // namespace clview::detail
