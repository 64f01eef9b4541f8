// The engine's state as plain data. serialize() lists the members that are sent between processes.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/log_message.h"
#include "io/model/model.h"
#include "settings/edits.h"
#include "settings/view.h"

namespace clview::detail {

// Describes the loaded inputs. It changes when they are opened or reloaded.
struct SceneInfo {
    Inputs inputs;
    std::vector<OwnedParam> params;  // every setting, at its default for these inputs
    bool has_scene = false;
    u64 triangle_count = 0;
    Bounds bounds;
    Bounds framing_bounds;
    std::vector<NamedCamera> cameras;
    std::vector<std::string> skipped;
    std::vector<Clip> clips;
    NamedEditKeys named_edit_keys;

    void serialize(auto& archive) {
        archive(inputs, params, has_scene, triangle_count, bounds, framing_bounds, cameras, skipped, clips,
                named_edit_keys);
    }
};

struct ProgramStatus {
    std::string name;
    bool is_fresh = false;       // compiled rather than loaded from the cache
    double seconds = 0;          // from the request to a program ready to launch
    double compile_seconds = 0;  // of the original compilation, also for a cached program

    void serialize(auto& archive) { archive(name, is_fresh, seconds, compile_seconds); }
};

struct KernelStatus {
    std::string name;
    double seconds = 0;  // device time since the last restart
    int launch_count = 0;

    void serialize(auto& archive) { archive(name, seconds, launch_count); }
};

// Adds each time of `additional` to the entry of `total` with the same name.
void add_kernel_times(std::vector<KernelStatus>& total, const auto& additional) {
    for (const auto& kernel_time : additional) {
        auto sum = std::ranges::find(total, kernel_time.name, &KernelStatus::name);
        if (sum == total.end()) sum = total.insert(sum, {kernel_time.name});
        sum->seconds += kernel_time.seconds;
        sum->launch_count += kernel_time.launch_count;
    }
}

struct DeviceSamples {
    std::string name;
    int samples = 0;

    void serialize(auto& archive) { archive(name, samples); }
};

struct Status {
    std::string device;
    std::vector<DeviceSamples> devices;   // empty unless several devices render
    std::string kernel;                   // the running kernel, which may be a fallback
    std::vector<ProgramStatus> programs;  // the kernel's program is first
    std::string activity;                 // the current asynchronous task, if any: "Loading teapot.obj"
    bool loading = false;                 // that task is a cancellable load
    std::string error_message;            // the current load or build error, if any
    int samples = 0;                      // per pixel
    int sample_limit = 0;
    double render_seconds = 0;  // from the first sample to the last
    double samples_per_second = 0;
    double rays_per_second = 0;
    u64 dropped_samples = 0;  // NaN or infinite
    u64 pose_count = 0;       // poses loaded so far, including the first
    std::vector<KernelStatus> kernel_times;
    std::map<std::string, u64> memory;  // bytes on the device, by owner
    std::vector<std::string> readouts;  // a user kernel's pixel values, watches and comparison results
    bool takes_mouse = false;

    [[nodiscard]] u64 get_memory_bytes() const {
        u64 total = 0;
        for (const auto& owner : memory) total += owner.second;
        return total;
    }

    void serialize(auto& archive) {
        archive(device, devices, kernel, programs, activity, loading, error_message, samples, sample_limit,
                render_seconds, samples_per_second, rays_per_second, dropped_samples, pose_count, kernel_times, memory,
                readouts, takes_mouse);
    }
};

}  // namespace clview::detail
