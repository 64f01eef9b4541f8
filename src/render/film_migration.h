// Compatibility with film files of format 1.
#pragma once

#include <string>
#include <vector>

namespace clview::detail {

class Engine;

// Lists, as noun phrases, the features of the engine's scene whose samples differ from those of film format 1. If the
// list is empty, new samples can be added to such a film.
std::vector<std::string> list_film_1_differences(const Engine& engine);

}  // namespace clview::detail
