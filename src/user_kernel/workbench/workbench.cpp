#include "user_kernel/workbench/workbench.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/text.h"

namespace clview::detail {
namespace {

// Whether the kernel applies view.pan and view.zoom itself.
bool applies_view_transform(const UserKernel& user_kernel) {
    return user_kernel.has_argument(ArgumentRole::pan) || user_kernel.has_argument(ArgumentRole::zoom);
}

}  // namespace

Workbench::Workbench(Context& context, LoadedUserKernel loaded, bool interactive)
    : loaded_{std::move(loaded)}, is_interactive_{interactive}, view_{context} {
    runners_.reserve(2);
    runners_.emplace_back(context, loaded_.user_kernel);
    if (loaded_.baseline) runners_.emplace_back(context, loaded_.baseline, "B: ");
}

std::vector<OwnedParam> Workbench::list_params() const {
    std::vector<OwnedParam> result = get_user_kernel().list_params();
    if (loaded_.baseline) {
        for (const KernelParam& param : loaded_.baseline->params)
            if (std::ranges::none_of(
                    result, [&](const OwnedParam& existing) { return existing.info.key == param.param.info.key; }))
                result.push_back(param.param);
    }
    WorkbenchSettings defaults;
    apply_values(describe_params(defaults), get_user_kernel().defaults);
    for (const Param& setting : describe_params(defaults)) {
        OwnedParam& added = result.emplace_back(make_owned_param(setting));
        std::vector<std::string>& choices = added.info.choices;
        if (setting.info.key == "debug.buffer") {
            choices.emplace_back(output_view);
            for (const KernelResource& resource : get_user_kernel().resources) choices.push_back(resource.name);
        } else if (setting.info.key == "compare.with") {
            choices = {std::string{no_baseline}, std::string{fresh_baseline}};
            choices.append_range(get_user_kernel().entries);
        }
        if (!choices.empty()) added.value = std::vector<int>{0};
    }
    return result;
}

void Workbench::copy_state_from(const Workbench& previous) {
    clock = previous.clock;
    settings_ = previous.settings_;
    hovered_position_ = previous.hovered_position_;
    clicked_position_ = previous.clicked_position_;
}

Change Workbench::set_values(const Values& values) {
    const Values valid_values = filter_valid_values(list_params(), values, is_interactive_);
    WorkbenchSettings settings;
    apply_values(describe_params(settings), get_user_kernel().defaults);
    apply_values(describe_params(settings), valid_values);
    Change change = classify_change(describe_params(settings_), describe_params(settings));
    const bool kernel_handles_view = applies_view_transform(get_user_kernel());
    if (kernel_handles_view && (settings.pan != settings_.pan || settings.zoom != settings_.zoom))
        change = Change::restart;
    if (settings.pixel != settings_.pixel) clicked_position_.reset();
    for (UserKernelRunner& runner : runners_)
        if (runner.set_values(valid_values)) change = Change::restart;
    settings_ = std::move(settings);
    return get_user_kernel().needs_rebuild(values) || get_baseline_name(values) != loaded_.baseline_name
               ? Change::reload
               : change;
}

std::optional<Size> Workbench::get_native_size() const {
    if (const auto index = get_user_kernel().output_index) {
        const SizeRule& rule = get_user_kernel().resources[*index].size_rule;
        const auto is_number = [](const std::string& token) {
            return std::isdigit(static_cast<unsigned char>(token[0])) != 0 && token.size() < 6;
        };
        if (rule.size() == 2 && std::ranges::all_of(rule, is_number))
            return Size{std::stoi(rule[0]), std::stoi(rule[1])};
    }
    if (loaded_.inputs.empty()) return std::nullopt;
    const Size input = loaded_.inputs.front()->get_frame()->size;
    const auto scale_length = [](int length, double factor) { return std::max(static_cast<int>(length * factor), 1); };
    return Size{scale_length(input.width, get_user_kernel().input_scale[0]),
                scale_length(input.height, get_user_kernel().input_scale[1])};
}

ImageViewport Workbench::get_viewport() const {
    const bool kernel_handles_view = applies_view_transform(get_user_kernel());
    return {size_,
            kernel_handles_view ? glm::dvec2{0} : settings_.pan,
            kernel_handles_view ? 1 : settings_.zoom,
            settings_.gain,
            settings_.difference_gain,
            settings_.highlights_non_finite};
}

bool Workbench::is_viewing_buffer() const {
    return !settings_.buffer.empty() && to_lower_case(settings_.buffer) != output_view;
}

bool Workbench::supports_tiles() const {
    const bool magnified = get_viewport().zoom != 1 || get_viewport().pan != glm::dvec2{0};
    return get_user_kernel().has_argument(ArgumentRole::tile_origin) &&
           get_user_kernel().has_argument(ArgumentRole::full_size) && !get_user_kernel().is_stateful &&
           !get_native_size() && !get_user_kernel().has_argument(ArgumentRole::splats) && !loaded_.baseline &&
           !magnified && !get_picked_position();
}

bool Workbench::has_stream() const {
    return std::ranges::any_of(loaded_.inputs, [](const auto& input) { return !input->is_still(); });
}

bool Workbench::advance_inputs() {
    return std::ranges::all_of(loaded_.inputs, [](const auto& input) { return input->advance_frame(); });
}

std::optional<glm::dvec2> Workbench::get_picked_position() const {
    if (clicked_position_ || settings_.pixel.x < 0 || settings_.pixel.y < 0) return clicked_position_;
    const glm::dvec2 position =
        (glm::dvec2{settings_.pixel} + 0.5) / glm::dvec2{output_size_.width, output_size_.height};
    return output_size_.get_area() == 0 || (position.x < 1 && position.y < 1) ? std::optional{position} : std::nullopt;
}

void Workbench::begin_frame(FrameInputs inputs, Size size, const FilmSettings& film, bool new_frame) {
    size_ = size;
    is_view_current_ = false;
    inputs.pan = settings_.pan;
    inputs.zoom = settings_.zoom;
    inputs.mouse = hovered_position_ ? glm::dvec4{*hovered_position_, inputs.mouse.z, inputs.mouse.w} : glm::dvec4{0};
    for (UserKernelRunner& runner : runners_) {
        runner.set_size(is_interactive_ ? get_native_size().value_or(size) : size);
        for (size_t i = 0; i < std::min(loaded_.inputs.size(), runner.get_user_kernel().get_input_count()); ++i)
            runner.set_input(i, loaded_.inputs[i]->get_frame());
        // A simulation cannot re-render its last frame, and a reset would lose its state.
        const bool is_simulation = runner.get_user_kernel().is_stateful && runner.get_user_kernel().is_animated() &&
                                   !runner.get_user_kernel().is_progressive();
        if (is_simulation && is_interactive_ && !runner.can_reuse_buffers()) clock = {.time_step = clock.time_step};
        if (!new_frame && !is_simulation && runner.get_user_kernel().is_stateful) runner.request_reset();
        inputs.frame = clock.frame;
        inputs.time = clock.time;
        inputs.time_step = clock.time_step;
        if (new_frame || !is_simulation || !runner.can_reuse_buffers()) runner.begin_frame(inputs, film);
        if (&runner == &runners_.front()) output_size_ = runner.get_output_size();
        runner.set_watch_position(get_picked_position());
    }
}

int Workbench::get_round_count() const { return runners_.back().get_round_count(); }

void Workbench::run_for(double seconds) {
    UserKernelRunner& lagging_runner =
        runners_.front().get_round_count() > get_round_count() ? runners_.back() : runners_.front();
    lagging_runner.run_for(seconds);
}

DeviceFrame Workbench::get_viewed_frame(UserKernelRunner& runner) const {
    for (const KernelResource& resource : runner.get_user_kernel().resources)
        if (is_viewing_buffer() && to_lower_case(resource.name) == to_lower_case(settings_.buffer))
            return runner.get_storage(resource.name).get_frame();
    return runner.get_output();
}

std::optional<DeviceFrame> Workbench::get_unmodified_output() {
    if (loaded_.baseline || is_viewing_buffer() || !get_viewport().is_identity() ||
        get_runner().get_output_size() != size_)
        return std::nullopt;
    return get_runner().get_output();
}

Buffer<glm::vec4> Workbench::render_view() {
    is_view_current_ = true;
    return view_.render_view(get_viewport(), get_viewed_frame(runners_.front()),
                             loaded_.baseline ? std::optional{get_viewed_frame(runners_.back())} : std::nullopt);
}

void Workbench::set_hover_position(std::optional<glm::dvec2> position) {
    hovered_position_ = position ? view_.map_to_image(*position) : std::nullopt;
}

void Workbench::pick_hovered_pixel() { clicked_position_ = hovered_position_; }

std::string Workbench::format_comparison() const {
    const auto format_runner = [](const UserKernelRunner& runner) {
        return fmt::format("{} ({}) {:.3f} ms", runner.get_user_kernel().passes.back().kernel_name,
                           to_string(runner.get_user_kernel().program.build->origin),
                           1000 * runner.get_round_seconds());
    };
    const std::optional<ImageDifference> difference = view_.read_difference();
    const std::string summary =
        !difference ? "output sizes differ"
        : difference->pixel_count == 0
            ? "identical"
            : fmt::format("{} pixels differ, by up to {:.3g}", difference->pixel_count, difference->max_difference);
    return fmt::format("A: {}; B: {}; {}", format_runner(runners_.front()), format_runner(runners_.back()), summary);
}

std::vector<std::string> Workbench::collect_readouts() {
    std::vector<std::string> lines;
    if (get_round_count() == 0 || (!hovered_position_ && !get_picked_position() && !loaded_.baseline)) return lines;
    if (!is_view_current_) render_view();
    for (const auto& [label, position] : {std::pair{"Hovered ", hovered_position_}, {"Picked ", get_picked_position()}})
        for (const std::string& value : position ? view_.describe_pixel(*position) : std::vector<std::string>{})
            lines.push_back(label + value);
    for (const std::string& watch : get_runner().read_watches()) lines.push_back("  " + watch);
    if (loaded_.baseline) lines.push_back(format_comparison());
    return lines;
}

}  // namespace clview::detail
