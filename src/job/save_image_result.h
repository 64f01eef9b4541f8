#pragma once

#include <string>

namespace clview::detail {

struct SaveImageResult {
    std::string path;
    std::string error_message;  // empty on success
    bool is_cancelled = false;

    void serialize(auto& archive) { archive(path, error_message, is_cancelled); }
};

}  // namespace clview::detail
