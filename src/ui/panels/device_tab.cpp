#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"
#include "ui/panels/panel.h"
#include "ui/widgets/param_editor.h"
#include "ui/widgets/widget_registry.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

std::string format_duration(double seconds) {
    return seconds < 1 ? fmt::format("{:.{}f} ms", 1000 * seconds, seconds < 0.01 ? 2 : 1)
                       : fmt::format("{:.2f} s", seconds);
}

std::string format_rate(double per_second) {
    return per_second < 1e9 ? fmt::format("{:.3g} million/s", std::min(per_second / 1e6, 999.0))
                            : fmt::format("{:.3g} billion/s", per_second / 1e9);
}

// A value row with a bar behind it; `fraction` is from 0 to 1.
void draw_bar_row(std::string_view label, const std::string& value, double fraction, std::string_view help = {}) {
    draw_value_row(label, value, help);
    const ImVec2 start = ImGui::GetItemRectMin();
    const float left = start.x + em(5.5f);
    const float right = ImGui::GetWindowPos().x + ImGui::GetContentRegionMax().x;
    ImGui::GetWindowDrawList()->AddRectFilled(
        {left, start.y + em(0.35f)},
        {left + std::max((right - left) * static_cast<float>(fraction), 1.0f), start.y + em(0.7f)},
        ImGui::GetColorU32(ImGuiCol_SliderGrabActive), em(0.1f));
}

void draw_device_section(UiContext& ui) {
    Workspace& workspace = ui.workspace;
    std::vector<std::string> names;
    names.reserve(workspace.devices.names.size());
    for (const std::string& name : workspace.devices.names) names.push_back(fmt::format("{}: {}", names.size(), name));
    const int selected_index =
        draw_combo_row("OpenCL", names.empty() ? "" : names[workspace.devices.selected_index], names, "--device");
    if (selected_index >= 0 && selected_index != workspace.devices.selected_index)
        workspace.select_device(selected_index);
    for (const DeviceSamples& device : workspace.report.status.devices)
        draw_value_row("Active", fmt::format("{}: {} samples", device.name, device.samples));
    draw_value_row("OpenGL", ui.gl_renderer);

    static const std::vector<std::string> interop_labels{"", "Shared texture", "Shared PBO", "Host copy"};
    const StatusReply& report = workspace.report;
    const std::string& interop_label = interop_labels[static_cast<int>(report.interop)];
    draw_value_row(
        "Frames",
        report.present_seconds > 0 ? interop_label + ", " + format_duration(report.present_seconds) : interop_label,
        "How frames are transferred from OpenCL to OpenGL, and the median transfer time.");
    if (!report.interop_reason.empty()) draw_value_row("Reason", report.interop_reason);
    for (const char* key : {"window.interop", "window.adaptive", "window.frame_budget"})
        draw_setting_row(workspace, key);
    static const std::vector<float> scales{0.75f, 1, 1.25f, 1.5f, 2};
    const auto format_percent = [](float factor) { return fmt::format("{:.0f}%", 100 * factor); };
    std::vector<std::string> choices;
    std::ranges::transform(scales, std::back_inserter(choices), format_percent);
    const int size = draw_combo_row("Interface scale", format_percent(ui.preferences.interface_scale), choices,
                                    "Multiplies the desktop's content scale.");
    if (size >= 0) ui.preferences.interface_scale = scales[size];
}

void draw_programs_section(Workspace& workspace) {
    for (const ProgramStatus& program : workspace.report.status.programs) {
        draw_value_row(make_label(program.name),
                       program.is_fresh ? fmt::format("fresh, {:.2f} s", program.seconds)
                                        : fmt::format("cached, {:.0f} ms ({:.1f} s fresh)", 1000 * program.seconds,
                                                      program.compile_seconds),
                       "Time from the build request until the program can launch with no further compilation.");
    }
    const float width = compute_item_width(2);
    if (draw_button("Load from cache", "Reloads each program, from its cached binary if there is one.", width))
        workspace.rebuild_programs(false);
    ImGui::SameLine();
    if (draw_button("Recompile", "Compiles from source, bypassing the program cache and the driver's cache (F5).",
                    width))
        workspace.rebuild_programs(true);
}

void draw_speed_section(const UiContext& ui) {
    const Status& status = ui.workspace.report.status;
    const std::vector<float> milliseconds = ui.frame_statistics.get_recent_milliseconds();
    const float max_milliseconds = milliseconds.empty() ? 0 : std::ranges::max(milliseconds);
    ImGui::PlotLines("##frames", milliseconds.data(), static_cast<int>(milliseconds.size()), 0,
                     ("Frame time, up to " + format_duration(max_milliseconds / 1000)).c_str(), 0,
                     1.6f * max_milliseconds, {compute_item_width(1), em(4)});
    register_widget("frame graph");
    draw_value_row("Samples", format_rate(status.samples_per_second));
    if (status.rays_per_second > 0) draw_value_row("Rays", format_rate(status.rays_per_second));
    if (status.dropped_samples > 0)
        draw_value_row("Dropped", format_thousands(status.dropped_samples), "Samples that were NaN or infinite.");

    double total = 1e-12;
    for (const KernelStatus& kernel_time : status.kernel_times) total += kernel_time.seconds;
    for (const KernelStatus& kernel_time : status.kernel_times)
        if (kernel_time.seconds > 0.002 * total)
            draw_bar_row(make_label(kernel_time.name),
                         format_duration(kernel_time.seconds / std::max(status.samples, 1)),
                         kernel_time.seconds / total, "Kernel time on the device, at one sample per pixel.");
}

void draw_memory_section(const Status& status) {
    const u64 total = status.get_memory_bytes();
    for (const auto& [owner, bytes] : status.memory)
        if (bytes > total / 1000)
            draw_bar_row(make_label(owner), format_mebibytes(bytes),
                         static_cast<double>(bytes) / static_cast<double>(total));
    draw_value_row("Total", format_mebibytes(total));
}

}  // namespace

void draw_device_tab(UiContext& ui) {
    if (draw_section_header(ui, "Device")) draw_device_section(ui);
    if (draw_section_header(ui, "Programs")) draw_programs_section(ui.workspace);
    if (draw_section_header(ui, "Speed")) draw_speed_section(ui);
    if (draw_section_header(ui, "Memory")) draw_memory_section(ui.workspace.report.status);
}

}  // namespace clview::detail
