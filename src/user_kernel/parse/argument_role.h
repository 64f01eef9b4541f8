// Recognises built-in arguments by their type or name.
#pragma once

#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {

// The argument's type name, without the * of a pointer.
std::string get_element_type(const ArgumentInfo& argument);

bool is_image_argument(const ArgumentInfo& argument);

// The role that the argument's type implies, or ArgumentRole::scene for a buffer of the MODEL macro.
std::optional<ArgumentRole> find_fixed_role(const ArgumentInfo& argument, const UserKernelRequest& request);

// The role of a number argument with a built-in name such as `size` or `time`. Case-insensitive.
std::optional<ArgumentRole> find_role_by_name(const std::string& name, NumberType type);

}  // namespace clview::detail
