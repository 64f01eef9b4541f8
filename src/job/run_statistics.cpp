#include "job/run_statistics.h"

#include <unistd.h>

#include <ctime>
#include <fstream>

#include "core/file.h"
#include "core/json.h"
#include "core/text.h"

namespace clview::detail {

std::string format_statistics(const Status& status, const RunStatistics& statistics) {
    const auto get_origin = [](const ProgramStatus& program) { return program.is_fresh ? "fresh" : "cache"; };
    Json json{
        {"device", status.device},
        {"interop", statistics.interop},
        {"kernel", status.kernel},
        {"program_source", status.programs.empty() ? "none" : get_origin(status.programs.front())},
        {"samples", status.samples},
        {"render_seconds", status.render_seconds},
        {"first_picture_seconds", statistics.first_image_seconds},
        {"frame_ms", statistics.frame_ms},
        {"samples_per_second", status.samples_per_second},
        {"rays_per_second", status.rays_per_second},
        {"dropped_samples", status.dropped_samples},
        {"poses", status.pose_count},
        {"stages", Json::object()},
        {"memory", status.memory},
    };
    for (const DeviceSamples& device : status.devices)
        json["devices"].push_back({{"name", device.name}, {"samples", device.samples}});
    for (const KernelStatus& kernel_status : status.kernel_times)
        json["stages"][kernel_status.name] = {{"seconds", kernel_status.seconds},
                                              {"launches", kernel_status.launch_count}};
    for (const ProgramStatus& program : status.programs)
        json["programs"][program.name] = {{"source", get_origin(program)},
                                          {"seconds", program.seconds},
                                          {"compile_seconds", program.compile_seconds}};
    for (const auto& [name, value] : statistics.extra_values) json[name] = value;
    if (!statistics.motion.empty()) json["motion"] = statistics.motion;
    return format_json(json, {.indent = 2, .ascii_only = true}) + "\n";
}

void write_statistics(const fs::path& path, const Status& status, const RunStatistics& statistics) {
    write_file_atomically(path, format_statistics(status, statistics));
}

double get_process_seconds() {
    static std::string line;  // read once, so that a forked child counts from its parent's start
    if (line.empty()) std::getline(std::ifstream{"/proc/self/stat"}, line);
    // The start time is field 22 of proc(5). Field 2, the name in parentheses, may contain spaces.
    const std::string ticks{split_text(std::string_view{line}.substr(line.rfind(')') + 1), " ").at(19)};
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec) -
           std::stod(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

}  // namespace clview::detail
