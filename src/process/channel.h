// I/O on sockets and pipes. Reads and waits throw CancelledError: see core/cancellation.h.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include "core/file_descriptor.h"
#include "process/fields.h"

namespace clview::detail {

// Two connected stream sockets, both close-on-exec.
std::pair<FileDescriptor, FileDescriptor> make_socket_pair();

// True as soon as a read would not block; false on timeout. `timeout_seconds` may be infinite.
bool wait_readable(int descriptor, double timeout_seconds);

// Reads until `bytes` is full or the stream ends, and returns the number of bytes read.
size_t read_fully(int descriptor, std::span<char> bytes);

// Sends one message. False if the peer has closed the socket.
bool send_fields(int socket, const Fields& fields);

// Blocks for one message. std::nullopt if the peer has closed the socket.
std::optional<Fields> receive_fields(int socket);

}  // namespace clview::detail
