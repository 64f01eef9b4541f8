// Merges the film files or the checkpoint of a job into an image or another film file.
#pragma once

#include "job/view_loading.h"

namespace clview::detail {

// options.files holds film files, checkpoint directories or tile files, and optionally the job's model and kernel.
// options.values may only set keys that apply after sampling. Writes options.output.
void merge_to_file(ViewOptions options, const JobCallbacks& callbacks);

}  // namespace clview::detail
