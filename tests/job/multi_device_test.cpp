// --device all, on two PoCL devices.
#include <numeric>

#include "compute/device_selection.h"
#include "job/job_support.h"
#include "render/multi_device/load_balancer.h"
#include "support/faults.h"

namespace clview::detail {
namespace {

RunOptions use_two_devices(RunOptions options = {}) {
    options.environment.emplace_back("POCL_DEVICES=pthread pthread");
    return options;
}

constexpr int multi_device_sample_count = 1024;

// Renders on two devices, checks the image against one device's, and returns stderr. Only `leading_device` traces until
// the event that `fault_variable` selects, so that the event does not depend on which device is ready first.
std::string render_with_leading_device(int leading_device, const std::string& fault_variable) {
    const Arguments arguments =
        make_corner_render_arguments({"--reference", "--samples", std::to_string(multi_device_sample_count)});
    expect_success(arguments + Arguments{"--device", "1", "--seed", "1", "-o", "reference.exr"}, use_two_devices());
    std::string messages =
        expect_success(arguments + Arguments{"--device", "all", "--stats", "stats.json", "-o", "a.exr"},
                       use_two_devices({make_fault_environment({"FAULT_DEVICE=" + std::to_string(leading_device),
                                                                "FAULT_STALL=megakernel", fault_variable})}));
    EXPECT_EQ(read_json_output("stats.json")["samples"], multi_device_sample_count);
    EXPECT_LT(compute_relative_error(read_linear_output("a.exr"), read_linear_output("reference.exr")), 0.005);
    return messages;
}

TEST(AllDevices, EachDeviceContributesSamples) {
    constexpr size_t film_byte_count = sizeof(glm::vec4) * 48 * 32;
    render_with_leading_device(1, "FAULT_STALL_READ=" + std::to_string(film_byte_count));
    const nlohmann::json devices = read_json_output("stats.json")["devices"];
    const int primary_samples = devices[0]["samples"], secondary_samples = devices[1]["samples"];
    EXPECT_GT(primary_samples, 0);
    EXPECT_GT(secondary_samples, 0);
    EXPECT_GE(primary_samples + secondary_samples, multi_device_sample_count);
}

TEST(AllDevices, FailedDeviceIsDroppedAndItsSamplesAreRedone) {
    for (const int device : {0, 1})
        EXPECT_THAT(render_with_leading_device(device, "FAULT_LAUNCH=60"),
                    testing::ContainsRegex("Device " + std::to_string(device) + " .* failed"));
}

TEST(AllDevices, HardwareThatTwoDriversOfferIsUsedOnce) {
    std::vector<DeviceInfo> devices(5, select_device("cpu"));
    devices[1].platform = devices[4].platform = "another";
    devices[2].type = devices[3].type = devices[4].type = DeviceType::gpu;
    devices[2].vendor = devices[3].vendor = "Advanced Micro Devices, Inc.";
    devices[4].vendor = "NVIDIA Corporation";
    EXPECT_EQ(select_devices("all", devices).size(), 4U);
    devices[3].vendor = "AMD";
    devices[3].platform = "a third";
    EXPECT_EQ(select_devices("all", devices).size(), 3U);
}

// Simulates devices with these sample rates, each of which requests work when it is idle. Returns the total time.
double simulate_render_seconds(const std::vector<double>& speeds, int samples) {
    LoadBalancer load_balancer{std::vector<LoadBalancer::DeviceLoad>(speeds.size()), samples};
    std::multimap<double, std::pair<size_t, int>> arrivals;
    for (size_t device = 0; device < speeds.size(); ++device) arrivals.insert({1 / speeds[device], {device, 1}});
    for (;;) {
        const auto [now, arrival] = *arrivals.begin();
        arrivals.erase(arrivals.begin());
        const auto [device, count] = arrival;
        load_balancer.loads[device] = {load_balancer.loads[device].samples + count, speeds[device]};
        if (load_balancer.get_remaining_samples() <= 0) return now;
        if (const int extra_samples = load_balancer.assign_samples(device); extra_samples > 0)
            arrivals.insert({now + extra_samples / speeds[device], {device, extra_samples}});
    }
}

TEST(LoadBalancer, UnequalDevicesEndTogether) {
    for (const std::vector<double>& speeds : std::vector<std::vector<double>>{
             {1, 1}, {10, 3}, {3, 10}, {20, 1}, {9, 5, 4, 1}, {500, 1}, {1, 1, 1, 1, 1, 1, 1, 1}}) {
        const double seconds = simulate_render_seconds(speeds, 128);
        EXPECT_GT(128 / seconds, 0.95 * std::reduce(speeds.begin(), speeds.end())) << testing::PrintToString(speeds);
        EXPECT_LE(seconds, 128 / std::ranges::max(speeds) + 1e-9);
    }
}

}  // namespace
}  // namespace clview::detail
