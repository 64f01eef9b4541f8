#pragma once

#include "core/image.h"

namespace clview::detail {

// An equirectangular environment light: u = 0.5 + atan2(z, x) / (2 pi), v = acos(y) / pi, with v = 0 in the top row. A
// uniform environment has one texel, which is black for no light.
struct Environment {
    FloatImage map{Size{1, 1}};
    bool differs_from_film_1 = false;  // the file has metadata that was ignored when films had format 1
};

}  // namespace clview::detail
