// A setting is declared once, as a Param. Flags, help, widgets and saved views all iterate over lists of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include <glm/fwd.hpp>

namespace clview::detail {

// What a new value invalidates, in increasing order.
enum class Change { nothing, redisplay, restart, reload };

// How a setting is treated beyond rendering. With no flags, it affects the samples and the lighting, is saved if the
// user has set it, and is kept when other inputs are opened.
enum class ParamFlags : unsigned {
    no_flags = 0,
    sample_independent = 1U << 0U,    // films that differ in it can be merged, so their fingerprints omit it
    lighting_independent = 1U << 1U,  // a change keeps the denoiser's history and the path guiding grid
    job_control = 1U << 2U,  // schedules or stops the work; a change alone does not make a rendered frame another job's
    window_only = 1U << 3U,  // saved views omit it, and opening one keeps its value
    always_saved = 1U << 4U,       // saved views store it even at its default
    chosen_on_opening = 1U << 5U,  // its default is computed from the scene, and saved views store the result
    input_specific = 1U << 6U,     // reset when other inputs are opened in the window
    requires_trust =
        1U << 7U,  // can make a kernel run other code or read files, so views cannot set it for built-in ones
};

constexpr ParamFlags operator|(ParamFlags left, ParamFlags right) {
    return ParamFlags{static_cast<unsigned>(left) | static_cast<unsigned>(right)};
}

constexpr bool has_flag(ParamFlags flags, ParamFlags flag) {
    return (static_cast<unsigned>(flags) & static_cast<unsigned>(flag)) != 0;
}

struct Range {
    double low = 0;
    double high = 0;
};

struct ParamInfo {
    std::string key;
    std::optional<Range> range;        // values outside it are rejected
    std::vector<std::string> choices;  // the names of an integer's or enum's values 0, 1, ...
    bool logarithmic = false;
    bool color = false;
    Change on_change = Change::restart;
    ParamFlags flags{};
    std::string help;
    std::string group;  // the panel heading for a user kernel's parameter
};

// A view of one value inside a settings struct, which must outlive it.
struct Param {
    using Target = std::variant<bool*, std::span<int>, std::span<float>, std::span<double>, std::string*>;

    ParamInfo info;
    Target target;
};

template <typename T>
Param make_param(T& value, ParamInfo info) {
    if constexpr (std::is_enum_v<T>) {
        static_assert(std::is_same_v<std::underlying_type_t<T>, int>);
        return {std::move(info), std::span{reinterpret_cast<int*>(&value), 1}};
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
        return {std::move(info), &value};
    } else if constexpr (std::is_arithmetic_v<T>) {
        return {std::move(info), std::span{&value, 1}};
    } else {
        return {std::move(info), std::span{&value[0], static_cast<size_t>(T::length())}};  // a glm vector
    }
}

// Text that parse_value converts back to exactly this value.
std::string format_value(const Param& param);

// A single number is broadcast to all components of a vector. Throws UsageError, leaving the value unchanged.
void parse_value(const Param& param, std::string_view text);

// Throws UsageError that names the nearest known key.
const Param& find_param(std::span<const Param> params, std::string_view key);

// The largest on_change among the values that differ. Both lists must describe the same struct type.
Change classify_change(std::span<const Param> before, std::span<const Param> after);

}  // namespace clview::detail
