#include <memory>
#include <optional>

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/text_output.h"
#include "compute/device_selection.h"
#include "core/json.h"
#include "core/text.h"

namespace clview::detail {
namespace {

Json device_to_json(const DeviceInfo& device, const std::optional<DeviceCheck>& check) {
    Json json{
        {"index", device.index},
        {"name", device.name},
        {"type", to_string(device.type)},
        {"vendor", device.vendor},
        {"version", device.version},
        {"language_version", device.language_version},
        {"driver_version", device.driver_version},
        {"platform", device.platform},
        {"platform_version", device.platform_version},
        {"compute_units", device.compute_units},
        {"clock_megahertz", device.clock_megahertz},
        {"memory_bytes", device.memory_bytes},
        {"max_buffer_bytes", device.max_buffer_bytes},
        {"local_memory_bytes", device.local_memory_bytes},
        {"max_group_size", device.max_group_size},
        {"max_image_size", {device.max_image_size.width, device.max_image_size.height}},
        {"double", device.has_double},
        {"extensions", device.extensions},
    };
    if (check)
        json["check"] = {{"passed", check->failure.empty()},
                         {"failure", check->failure},
                         {"double", check->checked_double},
                         {"items_per_second", check->items_per_second}};
    return json;
}

void print_device(const DeviceInfo& device, const std::optional<DeviceCheck>& check) {
    const auto print_row = [](std::string_view label, const std::string& text) {
        print_text("   {:<11} {}\n", label, text);
    };
    print_text("{}: {} ({})\n", device.index, device.name, to_string(device.type));
    print_row("platform", fmt::format("{}, {}", device.platform, device.platform_version));
    print_row("version",
              fmt::format("{}; {}; driver {}", device.version, device.language_version, device.driver_version));
    print_row("compute",
              fmt::format("{} units at {} MHz, groups of up to {}, {}", device.compute_units, device.clock_megahertz,
                          device.max_group_size, device.has_double ? "double precision" : "no double precision"));
    print_row("memory", fmt::format("{}, {} per buffer, {} KiB local", format_mebibytes(device.memory_bytes),
                                    format_mebibytes(device.max_buffer_bytes), device.local_memory_bytes / 1024));
    print_row("images", device.max_image_size.get_area() > 0 ? "up to " + to_string(device.max_image_size) : "none");
    print_row("extensions", join_text(device.extensions, " "));
    if (!check) return;
    print_row("check", check->failure.empty() ? fmt::format("passed in integer{}; {:.1f} million trial items a second",
                                                            check->checked_double ? ", float and double" : " and float",
                                                            check->items_per_second / 1e6)
                                              : "FAILED: " + check->failure);
}

int print_devices(bool as_json, bool with_check) {
    auto json = Json::array();
    bool failed = false;
    for (const DeviceInfo& device : list_devices()) {
        const auto check = with_check ? std::optional{check_device(device)} : std::nullopt;
        failed = failed || (check && !check->failure.empty());
        if (as_json)
            json.push_back(device_to_json(device, check));
        else
            print_device(device, check);
    }
    if (as_json) print_json(json);
    for (const std::string& warning : describe_missing_gpu_drivers(list_devices())) print_message(warning);
    return failed ? 1 : 0;
}

}  // namespace

Command make_devices_command() {
    const auto json = std::make_shared<bool>();
    const auto check = std::make_shared<bool>();
    return {"devices",
            "List the OpenCL devices of every platform",
            {make_flag("--json", "Print JSON", *json),
             make_flag("--check", "Run a test kernel on each device and verify its results", *check)},
            [json, check] { return print_devices(*json, *check); }};
}

}  // namespace clview::detail
