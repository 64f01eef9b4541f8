#include "ui/widgets/theme.h"

#include <array>
#include <cmath>

#include "core/embedded.h"

namespace clview::detail {
namespace {

ImVec4 make_grey(float level, float alpha = 1) { return {level, level * 1.04f, level * 1.14f, alpha}; }
ImVec4 make_white(float alpha) { return {1, 1, 1, alpha}; }
ImVec4 make_accent(float alpha) { return {accent_color.x, accent_color.y, accent_color.z, alpha}; }

void set_colors(ImGuiStyle& style) {
    ImGui::StyleColorsDark(&style);
    const auto set_color = [&style](ImVec4 color, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) style.Colors[part] = color;
    };
    set_color({0.93f, 0.94f, 0.95f, 1}, {ImGuiCol_Text});
    set_color(make_grey(0.53f), {ImGuiCol_TextDisabled});
    set_color(make_grey(0.085f, 0.96f), {ImGuiCol_WindowBg});
    set_color(make_grey(0.125f), {ImGuiCol_PopupBg});
    set_color({0, 0, 0, 0.45f}, {ImGuiCol_ModalWindowDimBg});
    set_color(make_white(0), {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg, ImGuiCol_ResizeGrip});
    set_color(make_white(0.07f), {ImGuiCol_FrameBg});
    set_color(make_white(0.09f), {ImGuiCol_Button, ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_Header});
    set_color(make_white(0.14f), {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_HeaderHovered});
    set_color(make_white(0.18f), {ImGuiCol_ButtonHovered, ImGuiCol_ScrollbarGrab, ImGuiCol_HeaderActive});
    set_color(make_accent(0.35f), {ImGuiCol_TextSelectedBg, ImGuiCol_ButtonActive, ImGuiCol_SliderGrab});
    set_color(make_accent(0.6f), {ImGuiCol_SliderGrabActive, ImGuiCol_SeparatorHovered, ImGuiCol_ResizeGripHovered});
    set_color(make_accent(1), {ImGuiCol_CheckMark, ImGuiCol_PlotLines, ImGuiCol_PlotHistogram, ImGuiCol_SeparatorActive,
                               ImGuiCol_ResizeGripActive, ImGuiCol_NavHighlight});
}

void add_font(std::string_view file, float pixels, const ImWchar* ranges) {
    const std::string_view bytes = get_embedded_files().at(file);
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = 2;
    config.RasterizerMultiply = 1.15f;
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()), pixels,
                                               &config, ranges);
}

}  // namespace

float compute_font_pixels(float scale) { return std::round(15 * scale); }

void apply_theme(float scale, float pixels_per_point) {
    ImGuiStyle style;
    style.WindowPadding = {12, 11};
    style.FramePadding = {8, 4};
    style.ItemSpacing = {6, 5};
    style.ItemInnerSpacing = {3, 4};
    style.WindowRounding = 9;
    style.PopupRounding = 6;
    style.FrameRounding = style.GrabRounding = style.ChildRounding = 4;
    style.ScrollbarSize = 9;
    style.GrabMinSize = 7;
    style.ScaleAllSizes(scale);
    set_colors(style);
    ImGui::GetStyle() = style;

    // Latin, Greek, Cyrillic and punctuation, for the names of users' files and objects.
    static constexpr std::array<ImWchar, 9> ranges{0x20, 0x17f, 0x384, 0x3ce, 0x400, 0x45f, 0x2013, 0x2026, 0};
    ImGuiIO& io = ImGui::GetIO();
    io.Fonts->Clear();
    add_font("fonts/Roboto-Regular.ttf", compute_font_pixels(scale * pixels_per_point), ranges.data());
    add_font("fonts/Roboto-Medium.ttf", compute_font_pixels(scale * pixels_per_point), ranges.data());
    io.FontGlobalScale = 1 / pixels_per_point;
}

ImFont* get_heading_font() { return ImGui::GetIO().Fonts->Fonts[1]; }

}  // namespace clview::detail
