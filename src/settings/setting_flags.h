#pragma once

#include <string_view>

#include "params/param.h"

namespace clview::detail {

// Whether `flag` is declared for `key`: a member of Settings, an edit, or a setting of user kernels. False for any
// other key, such as a user kernel's own parameter.
bool has_setting_flag(std::string_view key, ParamFlags flag);

inline bool affects_samples(std::string_view key) { return !has_setting_flag(key, ParamFlags::sample_independent); }

}  // namespace clview::detail
