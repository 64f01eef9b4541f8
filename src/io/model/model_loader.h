#pragma once

#include <memory>

#include "io/model/model.h"

namespace clview::detail {

// A source of models that may cache them, or add objects that are in no file.
class ModelLoader {
public:
    virtual ~ModelLoader() = default;

    // Has the contract of the free function load_model(). Any thread may call it.
    [[nodiscard]] virtual std::shared_ptr<const Model> load_model(const std::vector<fs::path>& files,
                                                                  const LoadOptions& options) const = 0;

    // Whether `files` alone determine the model, so that a saved view can reproduce it.
    [[nodiscard]] virtual bool is_file_backed() const = 0;
};

}  // namespace clview::detail
