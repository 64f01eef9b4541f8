#include "render/multi_device/load_balancer.h"

#include <algorithm>

namespace clview::detail {
namespace {

constexpr double min_relative_speed = 0.03;  // relative to the fastest device

}  // namespace

int LoadBalancer::get_remaining_samples() const {
    int remaining_samples = target_samples;
    for (const DeviceLoad& load : loads) remaining_samples -= load.samples;
    return remaining_samples;
}

bool LoadBalancer::is_too_slow(size_t device) const {
    const double speed = loads[device].samples_per_second;
    return speed > 0 && std::ranges::any_of(loads, [speed](const DeviceLoad& other) {
               return other.is_available && speed < min_relative_speed * other.samples_per_second;
           });
}

// Assigns a third of the device's share of the remaining samples, so that batches shrink towards the end and errors in
// the speeds are corrected (Hummel, Schonberg and Flynn 1992, "Factoring").
int LoadBalancer::assign_samples(size_t device) {
    DeviceLoad& device_load = loads[device];
    device_load.sample_limit = device_load.samples;
    if (get_remaining_samples() <= 0 || !device_load.is_available || is_too_slow(device)) return 0;
    double total_speed = 0;
    double max_speed = 0;
    int unassigned_samples = get_remaining_samples();
    for (const DeviceLoad& load : loads) {
        if (!load.is_available) continue;
        total_speed += load.samples_per_second > 0 ? load.samples_per_second : device_load.samples_per_second;
        max_speed = std::max(max_speed, load.samples_per_second);
        unassigned_samples -= std::max(load.sample_limit - load.samples, 0);
    }
    const double fraction = device_load.samples_per_second > 0 ? device_load.samples_per_second / total_speed : 0;
    // The other devices would finish before this one completes a sample.
    if (fraction > 0 && fraction * get_remaining_samples() < 0.75 && device_load.samples_per_second < max_speed)
        return 0;
    device_load.sample_limit += std::max(static_cast<int>(fraction * unassigned_samples / 3), 1);
    return device_load.sample_limit - device_load.samples;
}

}  // namespace clview::detail
