#pragma once

#include <imgui.h>

namespace clview::detail {

inline const ImVec4 accent_color{1.00f, 0.66f, 0.25f, 1};
inline const ImVec4 error_color{1.00f, 0.47f, 0.43f, 1};
inline const ImVec4 label_color{0.70f, 0.72f, 0.76f, 1};

// Sets colours, sizes and fonts. Call between UI frames.
void apply_theme(float scale, float pixels_per_point);

// Returns the font height in pixels; `scale` is the content scale times the interface scale. Needs no ImGui context.
float compute_font_pixels(float scale);

ImFont* get_heading_font();

// Returns `count` times the font height.
inline float em(float count) { return count * ImGui::GetFontSize(); }

}  // namespace clview::detail
