// Parses the sizes in @size, @local, @repeat, --range and --local.
#pragma once

#include "user_kernel/parse/annotations.h"
#include "user_kernel/parse/user_kernel.h"

namespace clview::detail {

bool is_positive_integer(std::string_view token);

// Parses the value of the command-line `option`: N, WxH or WxHxD. Throws UsageError.
SizeRule parse_size_option(const std::string& text, std::string_view option);

// A length in `tag` may be the key of one of `params`. Throws SourceError.
SizeRule parse_size_tag(const AnnotationTag& tag, const std::vector<KernelParam>& params);

}  // namespace clview::detail
