#include "core/external_files.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/control_characters.h"

namespace clview::detail {

std::optional<fs::path> resolve_if_external(const fs::path& file, const fs::path& owner) {
    std::error_code error;
    fs::path resolved = fs::canonical(file, error);
    if (error) return std::nullopt;
    const fs::path root = fs::canonical(fs::absolute(owner).parent_path(), error);
    if (!error && std::ranges::mismatch(root, resolved).in1 == root.end()) return std::nullopt;
    return resolved;
}

std::string describe_external_files(std::string_view subject, std::span<const fs::path> files) {
    std::string names;
    for (const fs::path& file : files) names.append(names.empty() ? "" : ", ").append(file.string());
    return fmt::format("{} reads {} outside its directory: {}.", subject, files.size() == 1 ? "a file" : "files",
                       escape_control_characters(names));
}

}  // namespace clview::detail
