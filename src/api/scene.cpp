#include <clview/scene.h>

#include <mutex>
#include <tuple>

#include <fmt/core.h>

#include "api/conversions.h"
#include "api/scene_data.h"
#include "api/scene_objects.h"
#include "job/saved_view.h"
#include "settings/settings.h"

namespace clview::detail {

// Holds the model for the most recently requested files and options.
class ModelCache {
public:
    std::shared_ptr<const Model> get_model(const std::vector<fs::path>& files, const LoadOptions& options,
                                           const std::function<Model()>& load) {
        const std::scoped_lock lock{mutex_};
        if (!model_ || files != files_ || make_key(options) != make_key(options_)) {
            model_ = std::make_shared<const Model>(load());
            files_ = files;
            options_ = options;
        }
        return model_;
    }

private:
    static std::tuple<std::string, std::string, double, bool, float> make_key(const LoadOptions& options) {
        return {options.scene, options.variant, options.sequence_fps, options.format_up_axis,
                options.smooth_angle_degrees};
    }

    std::mutex mutex_;
    std::vector<fs::path> files_;
    LoadOptions options_;
    std::shared_ptr<const Model> model_;
};

namespace {

Model append_objects(Model model, const Scene& objects) {
    append_scene(model.scene, objects);
    if (model.pose)
        model.pose = [pose = std::move(model.pose), objects](size_t clip, double seconds) {
            Scene scene = pose(clip, seconds);
            append_scene(scene, objects);
            return scene;
        };
    return model;
}

class SceneModelLoader final : public ModelLoader {
public:
    explicit SceneModelLoader(std::shared_ptr<const clview::Scene::Data> data) : data_{std::move(data)} {}

    [[nodiscard]] std::shared_ptr<const Model> load_model(const std::vector<fs::path>& files,
                                                          const LoadOptions& options) const override {
        const auto read_files = [&] { return data_->reads_files ? detail::load_model(files, options) : Model{}; };
        if (is_file_backed()) return data_->file_model->get_model(files, options, read_files);
        return data_->complete_model->get_model(files, options, [&] {
            return append_objects(*data_->file_model->get_model(files, options, read_files), data_->objects);
        });
    }

    [[nodiscard]] bool is_file_backed() const override {
        return data_->reads_files && data_->objects.instances.empty() && data_->objects.lights.empty();
    }

private:
    std::shared_ptr<const clview::Scene::Data> data_;
};

std::shared_ptr<const Model> load_default_model(const clview::Scene& scene) {
    const View view = load_job_view(make_view_options(scene, {}), {}, [](const std::string&) {});
    const std::vector<std::string> models = filter_files(view.inputs.files, FileKind::model);
    const Settings settings = resolve_settings({}, view.values);
    return make_model_loader(scene)->load_model({models.begin(), models.end()}, make_load_options(settings.model));
}

}  // namespace

ViewOptions make_view_options(const clview::Scene& scene, Values values) {
    const auto data = clview::Scene::Data::get_from(scene);
    return {.files = data->files, .environment = data->environment, .values = std::move(values)};
}

std::shared_ptr<const ModelLoader> make_model_loader(const clview::Scene& scene) {
    return std::make_shared<const SceneModelLoader>(clview::Scene::Data::get_from(scene));
}

}  // namespace clview::detail

namespace clview {

Scene::Scene()
    : data_{std::make_shared<Data>(Data{.file_model = std::make_shared<detail::ModelCache>(),
                                        .complete_model = std::make_shared<detail::ModelCache>()})} {}

Scene Scene::open(const std::vector<std::filesystem::path>& files) {
    Scene scene;
    scene.data_->reads_files = true;
    for (const std::filesystem::path& file : files) scene.data_->files.push_back(detail::resolve_input_path(file));
    return scene;
}

Scene Scene::load(const std::filesystem::path& file) {
    if (detail::get_file_kind(file) != detail::FileKind::model && !detail::contains_view(file))
        throw UsageError{fmt::format("{} is neither a model nor a saved view.", file.string()),
                         Hint{"Use Scene::set_environment for an environment map, or Scene::open for a user kernel."}};
    Scene scene = open({file});
    detail::load_default_model(scene);
    return scene;
}

Scene::Data& Scene::get_unshared_data() {
    if (data_.use_count() > 1) data_ = std::make_shared<Data>(*data_);
    return *data_;
}

int Scene::add_material(const Material& material) {
    detail::Scene& objects = get_unshared_data().objects;
    const auto index = detail::add_material(objects, detail::convert_material(material, objects.images));
    data_->complete_model = std::make_shared<detail::ModelCache>();
    return static_cast<int>(index);
}

void Scene::add_mesh(const Mesh& mesh) {
    const size_t material_count = data_->objects.materials.size();
    if (mesh.material && static_cast<size_t>(*mesh.material) >= material_count)
        throw UsageError{fmt::format("Mesh::material is {}; expected a result of add_material(), which has added {}.",
                                     *mesh.material, material_count)};
    const glm::dmat4 world_from_object = detail::convert_transform(mesh.world_from_object);
    detail::Mesh converted = detail::convert_mesh(mesh);

    Data& data = get_unshared_data();
    if (!mesh.material && !data.default_material) data.default_material = add_material({});
    const int material = mesh.material ? *mesh.material : *data.default_material;
    detail::add_object(data.objects, mesh.name, std::move(converted), material, world_from_object);
    data.complete_model = std::make_shared<detail::ModelCache>();
}

void Scene::add_light(const Light& light) {
    get_unshared_data().objects.lights.push_back(detail::convert_light(light));
    data_->complete_model = std::make_shared<detail::ModelCache>();
}

void Scene::set_environment(const std::string& source) {
    get_unshared_data().environment = detail::resolve_environment_source(source);
}

std::uint64_t Scene::get_triangle_count() const {
    return detail::count_triangles(detail::load_default_model(*this)->scene);
}

Bounds Scene::get_bounds() const {
    const detail::Bounds bounds = detail::compute_world_bounds(detail::load_default_model(*this)->scene);
    return {detail::to_public(bounds.low), detail::to_public(bounds.high)};
}

}  // namespace clview
