// Binary serialization of session messages. Both ends come from the same build, so the format has no version.
#pragma once

#include <string>

#include "session/messages.h"

namespace clview::detail {

// Instantiated for SessionRequest, SessionReply and SessionOptions.
template <typename Message>
std::string encode_message(const Message& message);

template <typename Message>
Message decode_message(const std::string& bytes);

}  // namespace clview::detail
