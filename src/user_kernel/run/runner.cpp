#include "user_kernel/run/runner.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "user_kernel/run/watch_list.h"

namespace clview::detail {
namespace {

std::vector<double> to_lengths(const Extent& extent) { return {extent.lengths.begin(), extent.lengths.end()}; }

bool is_used_by_once_pass(const UserKernel& user_kernel, size_t param) {
    return std::ranges::any_of(user_kernel.passes, [param](const KernelPass& pass) {
        return pass.runs_once && std::ranges::any_of(pass.bindings, [param](const ArgumentBinding& binding) {
                   return std::ranges::contains(binding.slots, param, &ParamSlot::param_index);
               });
    });
}

size_t get_displayed_resource_index(const UserKernel& user_kernel) {
    const auto written = std::ranges::find_if(user_kernel.resources, &KernelResource::is_written);
    return user_kernel.output_index.value_or(
        written != user_kernel.resources.end() ? written - user_kernel.resources.begin() : 0);
}

}  // namespace

UserKernelRunner::UserKernelRunner(Context& context, std::shared_ptr<const UserKernel> user_kernel,
                                   const std::string& label_prefix)
    : context_{&context},
      user_kernel_{std::move(user_kernel)},
      param_values_{*user_kernel_, {}},
      input_frames_(user_kernel_->get_input_count()),
      converter_{context} {
    for (const KernelPass& pass : user_kernel_->passes)
        launches_.emplace_back(context, *user_kernel_, pass.kernel_name, label_prefix + pass.kernel_name);
    if (user_kernel_->has_argument(ArgumentRole::sampler))
        sampler_ = cl::Sampler{context.get_handle(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST};
    if (user_kernel_->has_argument(ArgumentRole::watch)) watch_list_ = {context, "workbench", 1};
}

bool UserKernelRunner::set_values(const Values& values) {
    ParamValues updated{*user_kernel_, values};
    bool has_changed = false;
    for (size_t i = 0; i < user_kernel_->params.size(); ++i) {
        if (updated.get_numbers(i) == param_values_.get_numbers(i)) continue;
        has_changed = true;
        if (is_used_by_once_pass(*user_kernel_, i)) needs_reset_ = true;
    }
    param_values_ = std::move(updated);
    return has_changed;
}

void UserKernelRunner::set_input(size_t index, std::shared_ptr<const HostFrame> frame) {
    if (input_frames_.at(index).frame != frame) input_frames_[index] = {std::move(frame)};
}

Extent UserKernelRunner::resolve_extent(const KernelResource& resource) const {
    if (!resource.input_index) return resolve_extent(resource.size_rule);
    const auto& frame = input_frames_[*resource.input_index].frame;
    if (!frame)
        throw UsageError{
            fmt::format("{} requires an input image for argument '{}'.", user_kernel_->name, resource.name),
            Hint{fmt::format("Add an image or a video to the command line{}.",
                             resource.is_image ? "" : ", or give --buffer " + resource.name + "=FILE")}};
    return resource.keeps_input_size ? make_2d_extent(frame->size) : resolve_extent(resource.size_rule);
}

Size UserKernelRunner::get_target_size() const {
    return user_kernel_->output_index ? storage_[*user_kernel_->output_index].get_extent().to_size() : size_;
}

bool UserKernelRunner::can_reuse_buffers() const {
    for (size_t i = 0; i < storage_.size(); ++i)
        if (storage_[i].get_extent() != resolve_extent(user_kernel_->resources[i])) return false;
    return !needs_reset_;
}

void UserKernelRunner::prepare_storage() {
    // An interrupted round leaves stateful buffers inconsistent.
    if (!can_reuse_buffers() || (is_in_round_ && (user_kernel_->is_stateful || is_first_round_))) {
        needs_reset_ = true;
        std::vector<Extent> extents;
        extents.reserve(user_kernel_->resources.size());
        for (const KernelResource& resource : user_kernel_->resources) extents.push_back(resolve_extent(resource));
        if (!std::ranges::equal(extents, storage_, {}, {}, &ResourceStorage::get_extent)) storage_.clear();
        for (size_t i = storage_.size(); i < extents.size(); ++i)
            storage_.emplace_back(*context_, user_kernel_->resources[i], extents[i]);
        for (ResourceStorage& storage : storage_) storage.reset();
        is_first_round_ = true;
    }
    for (size_t i = 0; i < storage_.size(); ++i) {
        const KernelResource& resource = user_kernel_->resources[i];
        if (!resource.input_index) continue;
        InputFrame& input = input_frames_[*resource.input_index];
        if (!std::exchange(input.is_uploaded, true) || needs_reset_ || resource.is_written)
            storage_[i].upload_frame(*input.frame, converter_);
    }
    needs_reset_ = false;
}

void UserKernelRunner::prepare_accumulator(const FilmSettings& settings) {
    const Size size = get_target_size();
    if (accumulator_ && accumulator_->get_film().size() == size)
        accumulator_->get_film().clear(settings);
    else
        accumulator_.emplace(*context_, size, settings, user_kernel_->output_index.has_value());
}

void UserKernelRunner::begin_frame(const FrameInputs& inputs, const FilmSettings& film) {
    inputs_ = inputs;
    prepare_storage();
    if (user_kernel_->is_progressive()) prepare_accumulator(film);
    is_in_round_ = false;
    round_count_ = 0;
}

// Roberts' R2 sequence, which starts at the pixel's centre.
glm::dvec2 UserKernelRunner::compute_jitter() const {
    if (!user_kernel_->has_argument(ArgumentRole::jitter)) return {0.5, 0.5};
    return {std::fmod(0.5 + round_count_ * 0.7548776662466927, 1),
            std::fmod(0.5 + round_count_ * 0.5698402909980532, 1)};
}

std::vector<double> UserKernelRunner::get_builtin_value(const ArgumentBinding& binding, const KernelPass& pass) const {
    const bool uses_pass_range = !pass.global_size.empty() &&
                                 (user_kernel_->settings.global_size.empty() || !user_kernel_->output_index) &&
                                 (resolve_extent(pass.global_size).dimensions > 1 || !user_kernel_->produces_images());
    std::vector<double> size =
        to_lengths(uses_pass_range ? resolve_extent(pass.global_size) : make_2d_extent(get_target_size()));
    std::vector<double> full_size =
        inputs_.full_size.get_area() > 0 ? to_lengths(make_2d_extent(inputs_.full_size)) : size;
    switch (binding.role) {
        case ArgumentRole::resource_size: return to_lengths(storage_[binding.resource_index].get_extent());
        case ArgumentRole::height: return {size[1]};
        case ArgumentRole::full_size: return full_size;
        case ArgumentRole::tile_origin: return {1.0 * inputs_.tile_origin.x, 1.0 * inputs_.tile_origin.y};
        case ArgumentRole::time: return {inputs_.time};
        case ArgumentRole::time_step: return {inputs_.time_step};
        case ArgumentRole::frame: return {1.0 * inputs_.frame};
        case ArgumentRole::sample: return {1.0 * round_count_};
        case ArgumentRole::seed: return {1.0 * inputs_.seed};
        case ArgumentRole::iteration: return {static_cast<double>(iteration_)};
        case ArgumentRole::jitter: return {compute_jitter().x, compute_jitter().y};
        case ArgumentRole::mouse:
            return {inputs_.mouse.x * full_size[0], inputs_.mouse.y * full_size[1], inputs_.mouse.z, inputs_.mouse.w};
        case ArgumentRole::pan: return {inputs_.pan.x, inputs_.pan.y};
        case ArgumentRole::zoom: return {inputs_.zoom};
        default: return size;
    }
}

void UserKernelRunner::set_value(cl_uint index, const ArgumentBinding& binding, const std::string& bytes) {
    cl::Kernel& kernel = launches_[pass_index_].get_kernel();
    if (!binding.by_pointer)
        return check_status(kernel.setArg(index, bytes.size(), bytes.data()), "set the argument", binding.name);
    RawBuffer& buffer = constants_[binding.name];
    if (buffer.get_byte_count() != bytes.size()) buffer = {*context_, binding.name, bytes.size()};
    buffer.write_bytes(bytes.data(), bytes.size(), 0);
    check_status(kernel.setArg(index, buffer.get_handle()), "set the argument", binding.name);
}

void UserKernelRunner::set_argument(cl_uint index, const ArgumentBinding& binding) {
    const KernelPass& pass = user_kernel_->passes[pass_index_];
    cl::Kernel& kernel = launches_[pass_index_].get_kernel();
    const auto set_kernel_argument = [&](const auto& value) {
        check_status(kernel.setArg(index, value), "set the argument", binding.name);
    };
    std::string bytes(binding.type.bytes, '\0');
    switch (binding.role) {
        case ArgumentRole::resource: return set_kernel_argument(storage_[binding.resource_index].get_current_memory());
        case ArgumentRole::next_state: return set_kernel_argument(storage_[binding.resource_index].get_next_memory());
        case ArgumentRole::sampler: return set_kernel_argument(sampler_);
        case ArgumentRole::splats: return set_kernel_argument(accumulator_->get_film().get_splat_buffer().get_handle());
        case ArgumentRole::watch: return set_kernel_argument(watch_list_.get_handle());
        case ArgumentRole::camera:
            return set_value(index, binding, {reinterpret_cast<const char*>(&inputs_.camera), sizeof inputs_.camera});
        case ArgumentRole::scene:
            if (index == 0 || pass.bindings[index - 1].role != ArgumentRole::scene) inputs_.bind_scene(kernel, index);
            return;
        case ArgumentRole::local_memory: {
            const auto requested_count =
                static_cast<size_t>(param_values_.get_numbers(binding.slots[0].param_index)[0]);
            const size_t required_bytes =
                (requested_count > 0 ? requested_count : launches_[pass_index_].get_group_size().get_item_count()) *
                binding.type.bytes;
            if (required_bytes > context_->get_device().local_memory_bytes)
                throw Error{fmt::format("'{}' needs {} bytes of local memory, but {} has {}.", binding.name,
                                        required_bytes, context_->get_device().name,
                                        context_->get_device().local_memory_bytes)};
            return set_kernel_argument(cl::Local(required_bytes));
        }
        case ArgumentRole::params:
            for (const ParamSlot& slot : binding.slots)
                store_numbers(user_kernel_->params[slot.param_index].type, param_values_.get_numbers(slot.param_index),
                              &bytes[slot.offset]);
            break;
        default: store_numbers(binding.type.fields.at(0).type, get_builtin_value(binding, pass), bytes.data());
    }
    set_value(index, binding, bytes);
}

void UserKernelRunner::begin_round() {
    is_in_round_ = true;
    pass_index_ = iteration_ = 0;
    elapsed_seconds_ = 0;
    if (watch_list_.empty()) return;
    ClviewWatchList list{.global_id = {-1, -1}};
    if (watch_position_) {
        const Size size = get_output_size();
        const glm::ivec2 pixel = *watch_position_ * glm::dvec2{size.width, size.height};
        const bool is_flat = user_kernel_->passes.back().is_flat ||
                             resolve_extent(user_kernel_->passes.back().global_size).dimensions == 1;
        list.global_id[0] = is_flat ? pixel.y * size.width + pixel.x : pixel.x;
        list.global_id[1] = is_flat ? 0 : pixel.y;
    }
    watch_list_.write({&list, 1});
}

// Starts the next pending launch. Returns false if the round has no more launches.
bool UserKernelRunner::begin_launch() {
    for (; pass_index_ < launches_.size(); ++pass_index_, iteration_ = 0) {
        const KernelPass& pass = user_kernel_->passes[pass_index_];
        if ((pass.runs_once && !is_first_round_) || iteration_ >= param_values_.resolve_length(pass.repeat_count[0]))
            continue;
        const Extent range = pass.is_flat ? Extent{{size_.get_area(), 1, 1}, 1} : resolve_extent(pass.global_size);
        launches_[pass_index_].begin_range(
            range, pass.local_size.empty() ? std::nullopt : std::optional{resolve_extent(pass.local_size)});
        for (cl_uint i = 0; i < pass.bindings.size(); ++i) set_argument(i, pass.bindings[i]);
        launches_[pass_index_].check_local_memory();
        return true;
    }
    return false;
}

void UserKernelRunner::end_launch() {
    for (const ArgumentBinding& binding : user_kernel_->passes[pass_index_].bindings)
        if (binding.role == ArgumentRole::next_state) storage_[binding.resource_index].swap_buffers();
    ++iteration_;
}

void UserKernelRunner::end_round() {
    is_in_round_ = false;
    round_seconds_ = elapsed_seconds_;
    if (std::exchange(is_first_round_, false)) {
        for (size_t i = 0; i < storage_.size(); ++i) {
            if (!user_kernel_->resources[i].is_written || !storage_[i].has_guard_corruption()) continue;
            needs_reset_ = true;
            throw Error{fmt::format("{} wrote past the end of '{}', which has {} elements.", user_kernel_->name,
                                    user_kernel_->resources[i].name, to_string(storage_[i].get_extent()))};
        }
    }
    if (accumulator_ && user_kernel_->output_index) {
        const DeviceFrame output = storage_[*user_kernel_->output_index].get_frame();
        accumulator_->add_image(converter_.convert_to_format(output, linear_rgba).pixels, compute_jitter());
    }
    ++round_count_;
}

bool UserKernelRunner::run_for(double seconds) {
    bool has_launch = true;
    if (!is_in_round_) {
        begin_round();
        has_launch = begin_launch();
    }
    for (double remaining_seconds = seconds; has_launch && remaining_seconds > 0;) {
        remaining_seconds -= launches_[pass_index_].enqueue_slice(remaining_seconds);
        if (!launches_[pass_index_].is_done()) continue;
        end_launch();
        has_launch = begin_launch();
    }
    check_status(context_->get_queue().finish(), "run", user_kernel_->name);
    for (SlicedLaunch& launch : launches_) elapsed_seconds_ += launch.update_throughput();
    if (!has_launch) end_round();
    return !has_launch;
}

std::pair<u64, u64> UserKernelRunner::query_local_and_private_bytes() {
    const cl::Device device = get_device_handle(context_->get_device());
    std::pair<u64, u64> maximum;
    for (SlicedLaunch& launch : launches_) {
        maximum.first =
            std::max<u64>(maximum.first, launch.get_kernel().getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device));
        maximum.second =
            std::max<u64>(maximum.second, launch.get_kernel().getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device));
    }
    return maximum;
}

Size UserKernelRunner::get_output_size() const {
    if (accumulator_) return accumulator_->get_film().size();
    return storage_.empty() ? Size{1, 1} : storage_[get_displayed_resource_index(*user_kernel_)].get_frame_size();
}

DeviceFrame UserKernelRunner::get_output() {
    if (accumulator_) return accumulator_->resolve_image(round_count_);
    if (!storage_.empty()) return storage_[get_displayed_resource_index(*user_kernel_)].get_frame();
    const glm::vec4 black{0, 0, 0, 1};
    return {{1, 1}, linear_rgba, Buffer<glm::vec4>{*context_, "workbench", std::span{&black, 1}}};
}

std::vector<std::string> UserKernelRunner::read_watches() const {
    if (watch_list_.empty() || (round_count_ == 0 && !is_in_round_)) return {};
    return format_watch_list(watch_list_.read()[0], user_kernel_->watch_labels);
}

u64 UserKernelRunner::get_dropped_sample_count() const {
    return accumulator_ ? accumulator_->get_film().read_dropped_sample_count() : 0;
}

}  // namespace clview::detail
