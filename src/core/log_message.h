#pragma once

#include <string>

namespace clview::detail {

struct LogMessage {
    std::string text;
    bool is_error = false;

    void serialize(auto& archive) { archive(text, is_error); }
};

}  // namespace clview::detail
