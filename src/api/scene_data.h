#pragma once

#include <clview/scene.h>

#include "io/model/model_loader.h"
#include "job/view_loading.h"

namespace clview {

namespace detail {
class ModelCache;
}

// Immutable while it is shared; the caches have locks of their own.
struct Scene::Data {
    static std::shared_ptr<const Data> get_from(const Scene& scene) { return scene.data_; }

    std::vector<std::string> files;
    std::string environment;
    bool reads_files = false;  // with no model among `files`, that gives the demo scene
    detail::Scene objects;     // added from memory
    std::optional<int> default_material;

    std::shared_ptr<detail::ModelCache> file_model;
    std::shared_ptr<detail::ModelCache> complete_model;  // file_model with `objects`; replaced when they change
};

namespace detail {

// The options with which a job resolves `scene` and `values` to a View.
ViewOptions make_view_options(const clview::Scene& scene, Values values);

// For Inputs::model_loader. Later changes to `scene` do not affect it.
std::shared_ptr<const ModelLoader> make_model_loader(const clview::Scene& scene);

}  // namespace detail
}  // namespace clview
