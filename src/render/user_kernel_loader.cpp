#include "render/user_kernel_loader.h"

#include <algorithm>
#include <mutex>

#include <fmt/core.h>

#include "integrator/path_tracer.h"
#include "settings/kernel_names.h"
#include "user_kernel/run/support_programs.h"
#include "user_kernel/workbench/gallery.h"

namespace clview::detail {
namespace {

std::string get_value_or_empty(const Values& values, const std::string& key) {
    const auto found = values.find(key);
    return found == values.end() ? "" : found->second;
}

}  // namespace

SourceFile UserKernelSelection::read_source() const {
    return file.empty() ? get_gallery_source(gallery_name) : load_source_file(file);
}

UserKernelRequest UserKernelSelection::make_request(const DeviceInfo& device) const {
    UserKernelRequest request{.source = read_source(), .voxel_file = voxel_file};
    if (get_kind() == SourceKind::traces_model)
        request.scene_defines = make_scene_program_request("", {}, device.traits, KernelFeatures::all()).defines;
    return request;
}

SourceKind UserKernelSelection::get_kind() const {
    // Cached by modification time, because the engine calls this on every poll.
    static std::mutex mutex;
    static std::map<std::string, std::pair<fs::file_time_type, SourceKind>> kind_cache;
    const std::scoped_lock lock{mutex};
    std::error_code ignored_error;
    const fs::file_time_type write_time = fs::last_write_time(file, ignored_error);
    const auto [entry, is_new] = kind_cache.try_emplace(file.string() + gallery_name, write_time, SourceKind::plain);
    auto& [cached_write_time, kind] = entry->second;
    if (!is_new && std::exchange(cached_write_time, write_time) == write_time) return kind;
    try {
        if (const SourceKind current_kind = classify_source(read_source()); current_kind != SourceKind::unknown)
            kind = current_kind;
    } catch (const Error&) {
        return kind;  // the build reports the error
    }
    return kind;
}

std::optional<UserKernelSelection> select_user_kernel(const Inputs& inputs, const Settings& settings) {
    UserKernelSelection selection{.image_paths = filter_files(inputs.files, FileKind::image)};
    for (const std::string& file : inputs.files)
        if (get_lower_extension(file) == ".vox") selection.voxel_file = file;
    const std::string& kernel_name = get_kernel_names().at(settings.kernel);
    if (!is_integrator_name(kernel_name)) {
        selection.gallery_name = kernel_name;
        return selection;
    }
    const std::vector<std::string> kernels = filter_files(inputs.files, FileKind::kernel);
    if (kernels.empty()) return std::nullopt;
    selection.file = kernels.back();
    return settings.kernel == 0 || selection.get_kind() == SourceKind::shading ? std::optional{selection}
                                                                               : std::nullopt;
}

UserKernelLoader::UserKernelLoader(RendererOptions options, UserKernelSelection selection)
    : options_{std::move(options)}, selection_{std::move(selection)}, kind_{selection_.get_kind()} {
    if (options_.interactive && !selection_.file.empty())
        warm_up_compiler(options_.context->get_device(), options_.context->get_device().is_cpu() ? 1 : 2);
}

void UserKernelLoader::set_values(const Values& values, bool outdated) {
    const bool changed = values_ != values;
    const bool is_first_call = !values_;
    values_ = values;
    // After a failed build, there may be no parameter list that tells which values affect the build.
    if (is_first_call || (outdated && (changed || (!is_busy() && error_message_.empty()))))
        rebuild_programs(is_first_call && options_.bypass_cache);
}

AsyncTask<LoadedUserKernel>::Function UserKernelLoader::make_load_task(std::shared_ptr<OpenedInputs> inputs,
                                                                       bool bypass_cache, bool is_draft) const {
    return [options = options_, selection = selection_, values = *values_, inputs = std::move(inputs), bypass_cache,
            is_draft](const std::stop_token&) {
        while (inputs->sources.size() < selection.image_paths.size()) {
            const auto source = std::make_shared<FrameSource>(selection.image_paths[inputs->sources.size()],
                                                              get_value_or_empty(values, "input.raw"));
            inputs->formats.push_back(source->get_frame()->format);
            inputs->sources.push_back(source);
        }
        UserKernelRequest request = selection.make_request(options.context->get_device());
        request.values = values;
        request.bypass_cache = bypass_cache;
        request.disable_optimization = is_draft;
        LoadedUserKernel loaded = load_user_kernel(*options.context, request, inputs->sources, inputs->formats,
                                                   options.interactive || selection.file.empty());
        if (loaded.user_kernel->has_argument(ArgumentRole::scene))
            options.context->get_program(make_shading_tables_program_request(options.context->get_device()));
        if (options.interactive && !loaded.inputs.empty())
            options.context->get_program(make_workbench_program_request());
        return loaded;
    };
}

void UserKernelLoader::rebuild_programs(bool bypass_cache) {
    if (!values_) return;
    read_time_ = FileWatcher::get_file_time();
    load_task_.start(make_load_task(inputs_, bypass_cache, false));
    if (draft_inputs_ && !bypass_cache)
        draft_task_.start(make_load_task(std::make_shared<OpenedInputs>(*draft_inputs_), false, true));
    else
        draft_task_.cancel();
}

// NVIDIA compiles a draft in half the time. PoCL gains little, and a comparison must time the optimised build.
bool UserKernelLoader::should_build_drafts(const LoadedUserKernel& loaded) const {
    constexpr double min_compile_seconds = 0.2;
    return options_.interactive && !options_.context->get_device().is_cpu() && kind_ != SourceKind::shading &&
           !loaded.baseline && loaded.user_kernel->program.build->compile_seconds > min_compile_seconds;
}

std::optional<LoadedUserKernel> UserKernelLoader::take_draft() {
    try {
        std::optional<LoadedUserKernel> draft = draft_task_.take_result();
        if (draft) error_message_.clear();
        return draft;
    } catch (const std::exception&) {
        return std::nullopt;  // the optimised build reports the error
    }
}

void UserKernelLoader::watch_files(std::vector<fs::path> paths) {
    if (!options_.interactive) return;
    if (!selection_.file.empty()) paths.push_back(selection_.file);
    for (const std::string& image : selection_.image_paths)
        if (image != standard_input_path) paths.emplace_back(image);
    watched_paths_ = std::move(paths);
    watcher_.watch_files(watched_paths_, read_time_);
}

std::optional<LoadedUserKernel> UserKernelLoader::poll_results(UpdateResult& update) {
    if (const std::vector<fs::path> changed_paths = watcher_.poll_changes(); !changed_paths.empty()) {
        const bool has_input_changed = std::ranges::any_of(changed_paths, [&](const fs::path& path) {
            return std::ranges::contains(selection_.image_paths, path.string());
        });
        if (has_input_changed) inputs_ = std::make_shared<OpenedInputs>();
        if (has_input_changed) draft_inputs_.reset();
        if (selection_.get_kind() != kind_) update.scene_info_changed = true;  // the engine replaces the renderer
        rebuild_programs(false);
    }
    try {
        std::optional<LoadedUserKernel> loaded = load_task_.take_result();
        if (!loaded) return is_busy() ? take_draft() : std::nullopt;
        draft_inputs_ = should_build_drafts(*loaded) ? std::optional{*inputs_} : std::nullopt;
        const UserKernel& user_kernel = *loaded->user_kernel;
        if (!options_.interactive && selection_.image_paths.size() > user_kernel.get_input_count())
            throw UsageError{fmt::format("{} has no input argument for {}.", user_kernel.name,
                                         selection_.image_paths[user_kernel.get_input_count()]),
                             Hint{"An input is a read_only image2d_t, or a pointer to const pixels."}};
        error_message_.clear();
        watch_files(user_kernel.watched_files);
        if (!user_kernel.warnings.empty()) update.messages.push_back({to_string(user_kernel.warnings)});
        return loaded;
    } catch (const BuildError& error) {
        error_message_ = error.what();
        watch_files(error.build.dependencies);
    } catch (const std::exception& error) {
        if (!options_.interactive) throw;
        error_message_ = error.what();
        watch_files(watched_paths_);
    }
    return std::nullopt;
}

void UserKernelLoader::report_status(Status& status) const {
    status.kernel = selection_.get_name();
    if (is_busy()) status.activity = "Building " + selection_.get_name();
    if (!error_message_.empty()) status.error_message = error_message_;
}

UserValues make_user_values(const LoadedScene& loaded_scene, std::span<const float> values) {
    const glm::vec3 origin = loaded_scene.device_scene->origin;
    const glm::vec3 center = loaded_scene.host->bounds.get_center() - loaded_scene.device_scene->origin;
    UserValues user{{origin.x, origin.y, origin.z},
                    {center.x, center.y, center.z},
                    static_cast<float>(loaded_scene.host->bounds.get_radius())};
    std::ranges::copy(values, user.values);
    return user;
}

}  // namespace clview::detail
