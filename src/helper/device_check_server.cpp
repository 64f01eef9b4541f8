#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "compute/device_selection.h"
#include "compute/kernel.h"
#include "core/clock.h"
#include "helper/servers.h"
#include "process/child_process.h"
#include "shared/trial.h"

namespace clview::detail {
namespace {

constexpr u32 checked_item_count = 4099;  // prime, so the last work group is partial

template <typename Real>
void check_square_roots(Context& context, const Program& program, const std::string& name) {
    const Buffer<Real> results{context, "trial", checked_item_count};
    Kernel<Buffer<Real>, u32>{context, program, name}.launch(checked_item_count, results, checked_item_count);
    const std::vector<Real> values = results.read();
    for (u32 i = 0; i < checked_item_count; ++i) {
        const Real expected = std::sqrt(static_cast<Real>(i)) / 3;
        const bool is_close = std::abs(values[i] - expected) <= 8 * std::numeric_limits<Real>::epsilon() * expected;
        if (!is_close)
            throw Error{fmt::format("{} returned {} for item {}; expected {}.", name, values[i], i, expected)};
    }
}

// Increases the launch size until it takes long enough to time. Returns items per second.
double measure_integer_throughput(Context& context, const Program& program) {
    Kernel<Buffer<u32>, u32> kernel{context, program, "trial_integers"};
    kernel.launch(1, {context, "trial", 1}, 1);  // a driver may still compile at the first launch
    context.finish();
    for (u32 count = checked_item_count;; count *= 8) {
        const Buffer<u32> results{context, "trial", count};
        const Stopwatch stopwatch;
        const cl::Event event = kernel.launch(count, results, count);
        std::vector<u32> tail(checked_item_count);
        results.read(tail, count - checked_item_count);
        for (u32 i = 0; i < checked_item_count; ++i)
            if (tail[i] != compute_trial_hash(count - checked_item_count + i))
                throw Error{
                    fmt::format("trial_integers returned a wrong hash for item {}.", count - checked_item_count + i)};
        const double seconds =
            get_event_seconds(event) > 0 ? get_event_seconds(event) : stopwatch.get_elapsed_seconds();
        if (seconds > 0.005 || count > 1U << 22U) return count / seconds;
    }
}

DeviceCheck run_trial(const DeviceInfo& device) {
    try {
        Context context{device};
        ProgramRequest request{.name = "trial", .source = load_embedded_source("compute/trial.cl")};
        if (device.has_double) request.defines["TRIAL_DOUBLE"] = "1";
        const Program program = context.get_program(request);
        check_square_roots<float>(context, program, "trial_floats");
        if (device.has_double) check_square_roots<double>(context, program, "trial_doubles");
        return {.checked_double = device.has_double, .items_per_second = measure_integer_throughput(context, program)};
    } catch (const Error& error) {
        return {.failure = error.what()};
    }
}

}  // namespace

void serve_device_check(const DeviceInfo& device) {
    const DeviceCheck check = run_trial(device);
    send_fields(parent_socket,
                {check.failure, check.checked_double ? "double" : "", fmt::format("{}", check.items_per_second)});
}

}  // namespace clview::detail
