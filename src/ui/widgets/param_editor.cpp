#include "ui/widgets/param_editor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include <imgui.h>
#include <imgui_stdlib.h>

#include "core/color.h"
#include "core/error.h"
#include "ui/widgets/widget_registry.h"
#include "ui/widgets/widgets.h"

namespace clview::detail {
namespace {

// The arrow icon is drawn as a path, because the font has no such glyph.
bool draw_reset_button() {
    const bool pressed = ImGui::InvisibleButton("reset", {get_reset_button_width(), ImGui::GetFrameHeight()});
    const ImVec2 origin = ImGui::GetItemRectMin();
    const ImVec2 center{origin.x + get_reset_button_width() / 2, origin.y + ImGui::GetFrameHeight() / 2};
    const ImU32 color = ImGui::GetColorU32(ImGui::IsItemHovered() ? accent_color : label_color);
    const float radius = em(0.3f);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.PathArcTo(center, radius, -2.3f, 2.6f, 16);
    list.PathStroke(color, 0, em(0.09f));
    const ImVec2 tip{center.x - 1.15f * radius, center.y - 0.2f * radius};
    list.AddTriangleFilled(tip, {tip.x, tip.y - 1.1f * radius}, {tip.x + 1.1f * radius, tip.y}, color);
    return pressed;
}

// Colours are stored as linear RGB and edited as sRGB.
bool edit_color(std::span<float> linear) {
    std::array<float, 4> srgb{0, 0, 0, linear.size() == 4 ? linear[3] : 1};
    std::ranges::transform(linear.first(3), srgb.begin(), srgb_from_linear);
    constexpr ImGuiColorEditFlags flags = ImGuiColorEditFlags_Float | ImGuiColorEditFlags_NoOptions;
    const ImVec2 size{ImGui::CalcItemWidth(), ImGui::GetFrameHeight()};
    if (ImGui::ColorButton("##swatch", {srgb[0], srgb[1], srgb[2], 1}, ImGuiColorEditFlags_NoTooltip, size))
        ImGui::OpenPopup("picker");
    if (!ImGui::BeginPopup("picker")) return false;
    ImGui::SetNextItemWidth(em(15));
    const bool changed = ImGui::ColorPicker4(
        "##picker", srgb.data(),
        flags | ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_DisplayRGB | ImGuiColorEditFlags_DisplayHex |
            ImGuiColorEditFlags_HDR | (linear.size() == 3 ? ImGuiColorEditFlags_NoAlpha : 0));
    register_widget("picker");
    close_on_escape();
    ImGui::EndPopup();
    for (size_t i = 0; changed && i < linear.size(); ++i) linear[i] = i < 3 ? linear_from_srgb(srgb[i]) : srgb[i];
    return changed;
}

struct NumberStyle {
    const char* unit = "";
    const char* unset_label = nullptr;  // displayed for 0, or for negative values if is_unset_when_negative
    bool is_unset_when_negative = false;
};

std::string make_number_format(const std::string& key, double value, const char* digits) {
    static const std::map<std::string, NumberStyle> styles{{"camera.fov", {"°"}},
                                                           {"camera.aperture", {"", "pinhole"}},
                                                           {"camera.focus_distance", {"", "at the target"}},
                                                           {"env.rotation", {"°"}},
                                                           {"env.sun_azimuth", {"°"}},
                                                           {"env.sun_elevation", {"°"}},
                                                           {"film.exposure", {" stops"}},
                                                           {"film.filter_radius", {" pixels"}},
                                                           {"film.gamma", {"", "sRGB"}},
                                                           {"render.noise", {"", "off"}},
                                                           {"render.samples", {"", "auto"}},
                                                           {"render.seconds", {" s", "none"}},
                                                           {"render.tile", {" pixels", "auto"}},
                                                           {"scene.texture_memory", {" MiB", "auto"}},
                                                           {"trace.clay", {"", "off", true}},
                                                           {"window.frame_budget", {" ms", "auto"}},
                                                           {"window.spin", {"°/s", "off"}}};
    const auto found = styles.find(key);
    if (found == styles.end()) return digits;
    const NumberStyle& style = found->second;
    // ImGui hides the text after "##", but still uses the format there to round and edit the number.
    if (style.unset_label && (style.is_unset_when_negative ? value < 0 : value == 0))
        return std::string{style.unset_label} + "##" + digits;
    return std::string{digits} + style.unit;
}

template <typename T>
bool edit_value(const ParamInfo& info, std::span<T> numbers) {
    if constexpr (std::is_same_v<T, int>) {
        if (!info.choices.empty()) {
            const int selected_index = draw_combo(info.key, info.choices.at(numbers[0]), info.choices);
            if (selected_index >= 0) numbers[0] = selected_index;
            return selected_index >= 0;
        }
    } else if constexpr (std::is_same_v<T, float>) {
        if (info.color && (numbers.size() == 3 || numbers.size() == 4)) return edit_color(numbers);
    }
    constexpr bool is_integer = std::is_same_v<T, int>;
    constexpr ImGuiDataType type = is_integer       ? ImGuiDataType_S32
                                   : sizeof(T) == 4 ? ImGuiDataType_Float
                                                    : ImGuiDataType_Double;
    const std::string format = make_number_format(info.key, numbers[0], is_integer ? "%d" : "%.4g");
    const int count = static_cast<int>(numbers.size());
    const Range range = info.range.value_or(Range{});
    const auto low = static_cast<T>(range.low);
    const auto high = static_cast<T>(range.high);
    ImGuiSliderFlags flags = ImGuiSliderFlags_AlwaysClamp;
    if (info.logarithmic) flags |= ImGuiSliderFlags_Logarithmic;
    if (info.range && range.high - range.low <= (info.logarithmic ? 1e9 : 2e4))
        return ImGui::SliderScalarN("##value", type, numbers.data(), count, &low, &high, format.c_str(), flags);

    double largest = is_integer ? 40 : 0.1;
    for (const T number : numbers) largest = std::max(largest, std::abs(static_cast<double>(number)));
    return ImGui::DragScalarN("##value", type, numbers.data(), count, static_cast<float>(largest / 200),
                              info.range ? &low : nullptr, info.range ? &high : nullptr, format.c_str(),
                              ImGuiSliderFlags_AlwaysClamp);
}

bool edit_value(const ParamInfo& /*info*/, bool* value) { return ImGui::Checkbox("##value", value); }

bool edit_value(const ParamInfo& /*info*/, std::string* value) {
    return ImGui::InputText("##value", value, ImGuiInputTextFlags_EnterReturnsTrue);
}

bool try_parse_value(const Param& param, const std::string& value) {
    try {
        parse_value(param, value);
        return true;
    } catch (const UsageError&) {
        return false;
    }
}

}  // namespace

bool draw_param_row(OwnedParam default_param, Values& values) {
    const Param param = default_param.get_param();
    const std::string& key = param.info.key;
    const std::string initial = format_value(param);
    const auto stored_value = values.find(key);
    const bool overridden =
        stored_value != values.end() && try_parse_value(param, stored_value->second) && format_value(param) != initial;

    ImGui::PushID(key.c_str());
    draw_row_label(make_label(key), param.info.help + (param.info.help.empty() ? "" : "\n\n") + "--set " + key + "=" +
                                        format_value(param));
    const float reset_x = ImGui::GetContentRegionMax().x - get_reset_button_width();
    bool changed = std::visit([&](auto target) { return edit_value(param.info, target); }, param.target);
    if (param.info.choices.empty()) register_widget(key);
    changed = changed && try_parse_value(param, format_value(param));
    if (changed) values[key] = format_value(param);
    if (overridden) {
        ImGui::SameLine(reset_x);
        if (draw_reset_button()) changed = values.erase(key) > 0;
        register_widget("reset " + key);
        draw_tooltip("Reset to " + initial);
    }
    ImGui::PopID();
    return changed;
}

std::string make_label(std::string_view key) {
    if (key == "render.seconds") return "Time limit";
    std::string label{key.substr(key.rfind('.') + 1)};
    static const std::map<std::string, std::string> label_overrides{
        {"ior", "IOR"},        {"fov", "Field of view"},  {"exr_precision", "EXR precision"},
        {"fps", "Frame rate"}, {"interop", "GL interop"}, {"trace", "Path tracer"}};
    if (const auto match = label_overrides.find(label); match != label_overrides.end()) return match->second;
    std::ranges::replace(label, '_', ' ');
    if (!label.empty() && label[0] >= 'a' && label[0] <= 'z') label[0] = static_cast<char>(label[0] - 'a' + 'A');
    return label;
}

std::string_view get_key_group(std::string_view key) {
    const size_t dot = key.rfind('.');
    return dot == std::string_view::npos ? "" : key.substr(0, dot);
}

}  // namespace clview::detail
