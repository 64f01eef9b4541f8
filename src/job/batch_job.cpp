#include "job/batch_job.h"

#include <future>

#include <fmt/core.h>

#include "core/numbered_files.h"
#include "device_scene/camera_view.h"
#include "io/video/frame_sink.h"
#include "job/engine_factory.h"
#include "job/orbit.h"
#include "job/render_job.h"
#include "job/scene_sequence.h"

namespace clview::detail {
namespace {

struct BatchItem {
    std::string file;
    fs::path output;
};

// Substitutes in a single pass, so a placeholder inside a file's own name is not expanded.
fs::path expand_output_pattern(std::string_view pattern, const fs::path& file, size_t index) {
    const std::string extension = file.extension();
    const Values fields{{"{name}", file.stem()},
                        {"{ext}", extension.substr(extension.empty() ? 0 : 1)},
                        {"{folder}", fs::absolute(file).lexically_normal().parent_path().filename()},
                        {"{index}", std::to_string(index)}};
    std::string name;
    while (!pattern.empty()) {
        const auto field = std::ranges::find_if(fields, [&](const auto& f) { return pattern.starts_with(f.first); });
        name += field != fields.end() ? std::string_view{field->second} : pattern.substr(0, 1);
        pattern.remove_prefix(field != fields.end() ? field->first.size() : 1);
    }
    return name;
}

std::vector<BatchItem> plan_batch(const std::vector<std::string>& models, const fs::path& pattern) {
    if (models.empty()) throw UsageError{"--each requires at least one model file."};
    // Batch images have no frame numbers, so a %d is literal.
    if (is_frame_sink(pattern) && make_numbered_path(pattern, 0).empty())
        throw UsageError{"--each writes one image per model; --output cannot be a video or a stream."};
    std::vector<BatchItem> items;
    items.reserve(models.size());
    for (const std::string& file : models)
        items.push_back({file, expand_output_pattern(pattern.string(), file, items.size())});
    return items;
}

// Every model counts as an input, including those of other shards.
JobFiles list_batch_files(const std::vector<BatchItem>& items, Interval index_range) {
    JobFiles files;
    for (int index = 0; const BatchItem& item : items) {
        const bool is_in_shard = index >= index_range.first && index < index_range.end;
        files.outputs.push_back(
            {item.file, item.output, is_in_shard ? PlannedOutput::Kind::file : PlannedOutput::Kind::other_shard});
        files.inputs.push_back(item.file);
        ++index;
    }
    return files;
}

void set_result_camera(BatchItemResult& result, const Camera& camera, Size size) {
    result.camera = camera;
    result.size = size;
    const CameraView view = make_camera_view(camera, size);
    const auto to_axis = [](const float* values) { return glm::dvec4{values[0], values[1], values[2], 0}; };
    result.world_from_camera = {to_axis(view.right), to_axis(view.up), -to_axis(view.forward), {camera.eye, 1}};
    result.focal_length_pixels =
        0.5 * size.height / view.half_height / (camera.orthographic ? view.orthographic_distance : 1);
}

// A three-stage pipeline: while one model renders, the next one loads and the previous image is written.
class BatchJob {
public:
    BatchJob(const FileRenderRequest& request, View view, std::vector<BatchItem> items, const JobCallbacks& callbacks,
             BatchItemCallback on_item)
        : engine_factory_{{request.view.device, request.view.fresh, is_film_file(request.view.output)}, callbacks},
          view_{std::move(view)},
          items_{std::move(items)},
          orbit_{request.orbit},
          callbacks_{callbacks},
          on_item_{std::move(on_item)} {}

    int run(const fs::path& statistics_path) {
        const Stopwatch stopwatch;
        for (size_t index = 0; index < items_.size() && !callbacks_.stop_token.stop_requested();)
            if (try_render_item(index)) ++index;
        finish_pending_write();
        if (!statistics_path.empty())
            write_statistics(statistics_path, status_,
                             {.frame_ms = 1000 * stopwatch.get_elapsed_seconds() / std::max(finished_count_, 1)});
        callbacks_.log(fmt::format("Wrote {} of {} images in {:.2f} s.", finished_count_ - failure_count_,
                                   items_.size(), stopwatch.get_elapsed_seconds()));
        return failure_count_;
    }

private:
    [[nodiscard]] Inputs make_inputs(size_t index) const {
        Inputs inputs = view_.inputs;
        inputs.files.push_back(fs::absolute(items_[index].file.empty() ? "." : items_[index].file));
        return inputs;
    }

    void begin_loading(size_t index) {
        if (index == items_.size() || loading_index_ == index) return;
        if (engine_)
            engine_->open_inputs(make_inputs(index), view_.values);
        else
            engine_ = engine_factory_.start_engine({make_inputs(index), view_.values}, true);
        loading_index_ = index;
    }

    // Returns false if the item must be retried with less memory or on another device.
    bool try_render_item(size_t index) {
        BatchItemResult result{items_[index].file, items_[index].output};
        std::function<void()> write;
        const auto set_failure = [&write](const std::string& message) { write = [message] { throw Error{message}; }; };
        try {
            write = render_item(index, result);
        } catch (const DeviceError& error) {
            engine_.reset();
            loading_index_.reset();
            if (engine_factory_.recover_from(error)) return false;
            set_failure(error.what());
        } catch (const std::bad_alloc&) {
            set_failure("Out of host memory.");
        } catch (const std::exception& error) {
            set_failure(error.what());
        }
        engine_factory_.reset_memory_limits();
        finish_pending_write();
        pending_result_ = std::move(result);
        if (write) pending_write_ = std::async(std::launch::async, std::move(write));
        return true;
    }

    // Returns a function that writes the image, or nullptr if the job was stopped.
    std::function<void()> render_item(size_t index, BatchItemResult& result) {
        const Stopwatch stopwatch;
        begin_loading(index);
        for (const LogMessage& message : engine_->wait_until_ready()) result.messages.push_back(message.text);
        if (orbit_) apply_orbit(*engine_, *orbit_, callbacks_.log);
        const fs::path& output = items_[index].output;
        seek_to_still_frame(*engine_, output, orbit_.has_value(), callbacks_.log);
        result.wait_seconds = stopwatch.get_elapsed_seconds();
        begin_loading(index + 1);

        Checkpoint checkpoint = open_checkpoint(output, callbacks_.log);
        RenderJob job{*engine_, output, {.checkpoint = &checkpoint}};
        job.run(callbacks_.make_item_callbacks(static_cast<int>(index), static_cast<int>(items_.size())));
        if (!job.is_complete()) return nullptr;
        status_ = job.get_status();
        const HostScene& host_scene = engine_->get_host_scene();
        result.render_seconds = status_.render_seconds;
        result.sample_count = status_.samples;
        result.triangle_count = count_triangles(host_scene.edited->scene);
        result.bounds = host_scene.bounds;
        set_result_camera(result, engine_->get_settings().camera, engine_->get_settings().render.get_image_size());
        return [write = job.make_output_writer(), checkpoint] {
            write();
            checkpoint.remove();
        };
    }

    void finish_pending_write() {
        if (!pending_write_.valid()) return;
        try {
            pending_write_.get();
        } catch (const std::exception& error) {
            pending_result_.error = error.what();
            callbacks_.log(error.what());
            ++failure_count_;
        }
        ++finished_count_;
        on_item_(pending_result_);
    }

    EngineFactory engine_factory_;
    View view_;
    std::vector<BatchItem> items_;
    std::optional<glm::dvec2> orbit_;
    JobCallbacks callbacks_;
    BatchItemCallback on_item_;
    std::unique_ptr<Engine> engine_;
    std::optional<size_t> loading_index_;

    Status status_;
    BatchItemResult pending_result_;  // of the image being written
    std::future<void> pending_write_;
    int finished_count_ = 0;
    int failure_count_ = 0;
};

}  // namespace

int render_batch(const FileRenderRequest& request, const JobCallbacks& callbacks, const BatchItemCallback& on_item) {
    check_file_render_request({.view = request.view, .orbit = request.orbit});  // a batch saves no buffers
    const Shard shard = resolve_shard(request.shard);
    const ViewOptions& options = request.view;
    ViewOptions shared_options = options;
    shared_options.files.clear();
    shared_options.is_for_other_models = true;
    std::vector<std::string> models;
    for (const std::string& file : options.files) {
        const bool is_shared_input = get_file_kind(file) != FileKind::model || get_lower_extension(file) == ".json";
        (is_shared_input ? shared_options.files : models).push_back(file);
    }
    const std::vector<BatchItem> all_items = plan_batch(models, options.output);
    const Interval index_range = shard.get_subrange({0, static_cast<int>(all_items.size())});
    std::vector<BatchItem> items{all_items.begin() + index_range.first, all_items.begin() + index_range.end};

    shared_options.output.clear();
    View view = load_job_view(shared_options, list_batch_files(all_items, index_range), callbacks.log);
    apply_output_defaults(view, options);
    std::erase_if(view.inputs.files, [](const std::string& file) { return get_file_kind(file) == FileKind::model; });
    if (!needs_scene(view.inputs, resolve_settings({}, view.values)))
        throw UsageError{"--each requires a kernel that renders the scene."};
    check_output_extension(options.output);
    for (const BatchItem& item : items) create_parent_directory(item.output);
    return BatchJob{request, std::move(view), std::move(items), callbacks, on_item}.run(options.stats);
}

}  // namespace clview::detail
