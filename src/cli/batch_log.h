#pragma once

#include "job/batch_job.h"

namespace clview::detail {

// Prints one line of JSON to stdout, and flushes it. docs/batches.md lists the keys.
void print_batch_item(const BatchItemResult& result);

}  // namespace clview::detail
