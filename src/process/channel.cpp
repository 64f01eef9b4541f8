#include "process/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <system_error>

#include "core/cancellation.h"
#include "core/clock.h"
#include "core/types.h"

namespace clview::detail {

std::pair<FileDescriptor, FileDescriptor> make_socket_pair() {
    std::array<int, 2> sockets{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
        throw std::system_error{errno, std::generic_category(), "socketpair"};
    return {FileDescriptor{sockets[0]}, FileDescriptor{sockets[1]}};
}

bool wait_readable(int descriptor, double timeout_seconds) {
    constexpr double cancellation_interval_seconds = 0.02;
    const Stopwatch stopwatch;
    pollfd request{.fd = descriptor, .events = POLLIN};
    for (;;) {
        throw_if_cancelled();
        const double remaining_seconds = timeout_seconds - stopwatch.get_elapsed_seconds();
        const double seconds = std::clamp(remaining_seconds, 0.0, cancellation_interval_seconds);
        if (TEMP_FAILURE_RETRY(poll(&request, 1, static_cast<int>(std::ceil(seconds * 1000)))) > 0) return true;
        if (remaining_seconds <= cancellation_interval_seconds) return false;
    }
}

size_t read_fully(int descriptor, std::span<char> bytes) {
    size_t byte_count = 0;
    while (byte_count < bytes.size()) {
        if (get_current_stop_token().stop_possible()) wait_readable(descriptor, INFINITY);
        const ssize_t received = TEMP_FAILURE_RETRY(read(descriptor, &bytes[byte_count], bytes.size() - byte_count));
        if (received <= 0) break;
        byte_count += static_cast<size_t>(received);
    }
    return byte_count;
}

bool send_fields(int socket, const Fields& fields) {
    const std::string message = pack_fields({pack_fields(fields)});
    for (std::string_view bytes = message; !bytes.empty();) {
        const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (sent <= 0) return false;
        bytes.remove_prefix(static_cast<size_t>(sent));
    }
    return true;
}

std::optional<Fields> receive_fields(int socket) {
    u64 length = 0;
    if (read_fully(socket, {reinterpret_cast<char*>(&length), sizeof length}) < sizeof length) return std::nullopt;
    std::string bytes(length, '\0');
    if (read_fully(socket, bytes) < length) return std::nullopt;
    return unpack_fields(bytes);
}

}  // namespace clview::detail
