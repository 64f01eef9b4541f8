#include "job/kernel_benchmark.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/quantile.h"
#include "job/engine_factory.h"
#include "render/user_kernel_renderer.h"

namespace clview::detail {
namespace {

constexpr size_t min_timed_frames = 7;
constexpr size_t max_timed_frames = 500;
constexpr double timing_seconds = 0.5;

// A key that occurs in the source but is no kernel argument is defined as a macro.
View apply_swept_values(View view, const SweptValues& swept_values, const AnnotatedSource& source) {
    for (const auto& [key, value] : swept_values) {
        const auto has_argument = [&name = key](const FunctionDefinition& kernel) {
            return std::ranges::contains(kernel.arguments, name, &SourceDeclaration::name);
        };
        if (key == "local")
            view.values["effect.local"] = value;
        else if (find_identifier(source.code, key).empty() || std::ranges::any_of(source.kernels, has_argument) ||
                 key.contains('.'))
            view.values[key] = value;
        else
            view.values["effect.options"] += fmt::format(" \"-D{}={}\"", key, value);
    }
    return view;
}

// Returns the image's channels or, for a kernel without an image, the scalars of every written buffer.
std::vector<double> read_output(Engine& engine, UserKernelRenderer& renderer) {
    std::vector<double> numbers;
    if (renderer.get_user_kernel().produces_images()) {
        for (const glm::vec4 pixel : engine.read_linear_image().pixels)
            numbers.insert(numbers.end(), {pixel.r, pixel.g, pixel.b, pixel.a});
        return numbers;
    }
    for (const KernelResource& resource : renderer.get_user_kernel().resources) {
        const std::string bytes =
            resource.is_written ? renderer.get_workbench().get_runner().get_storage(resource.name).read_array().bytes
                                : "";
        for (size_t element = 0; element < bytes.size(); element += resource.element.bytes)
            for (const TypeField& field : resource.element.fields)
                for (size_t i = 0; i < field.element_count * field.type.lane_count; ++i)
                    numbers.push_back(load_scalar(
                        field.type,
                        &bytes[element + field.offset + i / field.type.lane_count * field.type.get_byte_size() +
                               i % field.type.lane_count * field.type.scalar_bytes]));
    }
    return numbers;
}

void compare_outputs(const std::vector<double>& first, const std::vector<double>& output, KernelTiming& timing) {
    timing.has_output_changed = first.size() != output.size();
    for (size_t i = 0; i < std::min(first.size(), output.size()); ++i) {
        if (first[i] == output[i] || (std::isnan(first[i]) && std::isnan(output[i]))) continue;
        timing.has_output_changed = true;
        timing.max_difference = std::fmax(timing.max_difference, std::abs(first[i] - output[i]));
    }
}

void time_variant(Engine& engine, UserKernelRenderer& renderer, std::optional<std::vector<double>>& first_output,
                  KernelTiming& timing) {
    const auto render_frame = [&] {
        engine.restart(RenderRegion::make_full_frame(engine.get_settings().render.get_image_size(), 1));
        while (!engine.is_finished()) engine.render_step(1);
    };
    render_frame();
    const std::vector<double> output = read_output(engine, renderer);
    if (!first_output) first_output = output;
    compare_outputs(*first_output, output, timing);

    std::vector<double> device_ms;
    std::vector<double> host_ms;
    for (const Stopwatch total_stopwatch;
         device_ms.size() < min_timed_frames ||
         (device_ms.size() < max_timed_frames && total_stopwatch.get_elapsed_seconds() < timing_seconds);) {
        renderer.advance_frame(1 / renderer.get_frames_per_second());
        const Stopwatch frame_stopwatch;
        render_frame();
        device_ms.push_back(1000 * renderer.get_workbench().get_runner().get_round_seconds());
        host_ms.push_back(1000 * frame_stopwatch.get_elapsed_seconds() - device_ms.back());
    }
    timing.median_ms = quantile(device_ms, 0.5);
    timing.interquartile_range_ms = quantile(device_ms, 0.75) - quantile(device_ms, 0.25);
    timing.host_ms = quantile(host_ms, 0.5);
    timing.memory_bytes = engine.get_status().get_memory_bytes();
    std::tie(timing.local_bytes, timing.private_bytes) =
        renderer.get_workbench().get_runner().query_local_and_private_bytes();
}

}  // namespace

std::vector<KernelTiming> time_kernel_variants(const View& view, const SourceFile& kernel,
                                               const std::vector<Sweep>& sweeps,
                                               const std::shared_ptr<Context>& context, bool fresh,
                                               const JobCallbacks& callbacks) {
    const AnnotatedSource text = parse_annotations(expand_source({.source = kernel}).text);
    std::vector<KernelTiming> timings;
    std::optional<std::vector<double>> first_output;
    for (const SweptValues& swept_values : list_combinations(sweeps)) {
        KernelTiming& timing = timings.emplace_back(KernelTiming{swept_values});
        try {
            Engine engine{apply_swept_values(view, swept_values, text),
                          context->get_device(),
                          {.bypass_cache = fresh, .on_timeout = callbacks.on_kernel_timeout}};
            engine.attach_context(context);
            wait_for_engine(engine, callbacks.log);
            time_variant(engine, *engine.get_capabilities().user_kernel, first_output, timing);
        } catch (const UsageError&) {
            throw;
        } catch (const Error& error) {
            timing.error_message = error.what();
        }
    }
    return timings;
}

}  // namespace clview::detail
