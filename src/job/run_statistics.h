#pragma once

#include "core/file.h"
#include "render/status.h"

namespace clview::detail {

// The values that --stats reports in addition to the engine's Status.
struct RunStatistics {
    std::string interop = "none";
    double first_image_seconds = 0;
    double frame_ms = 0;
    std::map<std::string, double> extra_values;
    std::map<std::string, double> motion;
};

std::string format_statistics(const Status& status, const RunStatistics& statistics);
void write_statistics(const fs::path& path, const Status& status, const RunStatistics& statistics);

// Returns the time since the process was created, including dynamic linking.
double get_process_seconds();

}  // namespace clview::detail
