#pragma once

#include <vector>

namespace clview::detail {

// Distributes the samples of one image over devices in proportion to their measured speeds, so that all finish
// together. Assignments are not exclusive: samples that a device does not trace remain available to the others.
struct LoadBalancer {
    struct DeviceLoad {
        int samples = 0;                // traced or enqueued
        double samples_per_second = 0;  // 0 until measured
        bool is_available = true;
        int sample_limit = 0;  // the sample count up to which it may have started
    };

    std::vector<DeviceLoad> loads;
    int target_samples = 0;  // over all devices

    [[nodiscard]] int get_remaining_samples() const;

    // Returns how many more samples `device` should start now.
    int assign_samples(size_t device);

    // Whether merging the samples of `device` would cost the fastest device more time than they save.
    [[nodiscard]] bool is_too_slow(size_t device) const;
};

}  // namespace clview::detail
