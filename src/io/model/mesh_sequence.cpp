#include "io/model/mesh_sequence.h"

#include <algorithm>
#include <future>

namespace clview::detail {
namespace {

// Gives each material the index of its name in `names`, the first frame's, so that overrides by index apply to all
// frames.
Scene reorder_materials(Scene scene, std::vector<std::string> names) {
    std::vector<Material> materials(names.size());
    for (size_t i = 0; i < names.size(); ++i) materials[i].name = names[i];
    std::vector<u32> new_indices;
    for (Material& material : scene.materials) {
        const auto named = std::ranges::find(names, material.name);
        if (named == names.end()) {
            new_indices.push_back(static_cast<u32>(materials.size()));
            materials.push_back(std::move(material));
        } else {
            new_indices.push_back(static_cast<u32>(named - names.begin()));
            materials[new_indices.back()] = std::move(material);
            *named = "\n";  // marks the name as used; no name contains a newline
        }
    }
    for (Instance& instance : scene.instances) instance.material = new_indices[instance.material];
    scene.materials = std::move(materials);
    return scene;
}

class SequenceFrames {
public:
    SequenceFrames(std::vector<fs::path> files, LoadOptions options, ImageCache images,
                   std::vector<std::string> material_names)
        : files_{std::move(files)},
          options_{std::move(options)},
          images_{std::move(images)},
          material_names_{std::move(material_names)} {
        options_.on_progress = {};
        options_.stop = {};
    }

    Scene get_frame(double seconds) {
        // The epsilon prevents rounding error in `seconds` from selecting the previous frame.
        const auto frame = static_cast<size_t>(
            std::clamp(seconds * options_.sequence_fps + 1e-4, 0.0, static_cast<double>(files_.size() - 1)));
        const std::scoped_lock lock{mutex_};
        // Slow playback skips frames, so prefetching assumes the previous step.
        const size_t step = (frame + files_.size() - last_frame_) % files_.size();
        if (step > 0) step_ = step <= 8 ? step : 1;
        last_frame_ = frame;
        std::map<size_t, std::shared_future<Scene>> required_frames;
        for (size_t lookahead = 0; lookahead < 3; ++lookahead) {
            const size_t index = (frame + lookahead * step_) % files_.size();
            if (!required_frames.contains(index))
                required_frames[index] =
                    cached_frames_.contains(index) ? cached_frames_[index] : start_reading_frame(index);
        }
        cached_frames_ = std::move(required_frames);
        return cached_frames_[frame].get();
    }

private:
    [[nodiscard]] std::shared_future<Scene> start_reading_frame(size_t frame) const {
        return std::async(std::launch::async, [this, frame] {
            LoadContext context{files_[frame], options_, images_};
            read_model_file(context);
            // An object named after its file takes the first frame's name, so that overrides by name apply to all
            // frames.
            for (Instance& instance : context.model.scene.instances)
                if (instance.name == files_[frame].stem().string()) instance.name = files_.front().stem().string();
            return reorder_materials(std::move(context.model.scene), material_names_);
        });
    }

    const std::vector<fs::path> files_;
    LoadOptions options_;
    const ImageCache images_;  // images_ and material_names_ are from the first frame
    const std::vector<std::string> material_names_;
    std::mutex mutex_;
    size_t last_frame_ = 0;
    size_t step_ = 1;
    std::map<size_t, std::shared_future<Scene>> cached_frames_;  // declared last, so that its threads are joined first
};

}  // namespace

Model load_mesh_sequence(std::vector<fs::path> frames, const LoadOptions& options) {
    LoadContext first{frames.front(), options};
    read_model_file(first);
    Model model = std::move(first.model);
    model.clips = {{"sequence", static_cast<double>(frames.size()) / options.sequence_fps, options.sequence_fps}};
    model.pose = [sequence = std::make_shared<SequenceFrames>(std::move(frames), options, std::move(first.images),
                                                              get_names(model.scene.materials))](
                     size_t /*clip*/, double seconds) { return sequence->get_frame(seconds); };
    return model;
}

}  // namespace clview::detail
