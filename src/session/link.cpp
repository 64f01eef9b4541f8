#include "session/link.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>

#include <fmt/core.h>

#include "compute/device_selection.h"
#include "core/cancellation.h"
#include "core/error.h"
#include "process/child_process.h"
#include "session/display_driver.h"
#include "session/serialization.h"
#include "session/session.h"
#include "settings/settings.h"

namespace clview::detail {
namespace {

constexpr std::string_view worker_argument = "--engine-worker";
constexpr int worker_frames = parent_socket + 1;

// Each slot fits the largest image. Only written pages are committed.
constexpr size_t worker_slot_bytes = size_t{max_image_dimension} * max_image_dimension * 4;
constexpr size_t worker_frames_bytes = frame_slot_count * worker_slot_bytes;

std::shared_ptr<std::byte> map_frames(int file) {
    void* memory = mmap(nullptr, worker_frames_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
    if (memory == MAP_FAILED)
        throw std::system_error{errno, std::generic_category(), "Cannot create shared memory for the worker's frames"};
    return {static_cast<std::byte*>(memory), [](std::byte* mapped) { munmap(mapped, worker_frames_bytes); }};
}

// Writes the worker's frames to memory that is shared with the window's process.
class WorkerDisplayDriver : public DisplayDriver {
public:
    [[nodiscard]] InteropChoice choose_interop(Interop /*requested*/) const override {
        return {Interop::copy, "A CPU device runs in a worker process, which has no GL context."};
    }

    std::unique_ptr<FrameSlot> make_slot(Context& context, int index, Interop /*interop*/, Size capacity) override {
        return make_host_slot(context, capacity, frames_.get() + index * worker_slot_bytes);
    }

private:
    std::shared_ptr<std::byte> frames_ = map_frames(worker_frames);
};

// Runs `work`, and posts any exception as a StoppedReply.
void run_and_report_failure(const ReplyCallback& post, const std::function<void()>& work) {
    try {
        work();
    } catch (const UsageError& error) {
        post(StoppedReply{error.what(), true});
    } catch (const std::exception& error) {
        post(StoppedReply{error.what()});
    }
}

}  // namespace

struct EngineLink::SharedState {
    BlockingQueue<SessionRequest> requests;
    BlockingQueue<SessionReply> replies;
    std::function<void()> wake;
    std::stop_source stop_source;  // cancels a device trial
    std::promise<void> finished;
    std::shared_ptr<std::byte> frames;

    void post_reply(SessionReply reply) {
        replies.push(std::move(reply));
        wake();
    }

    void run_engine(SessionOptions options, DisplayDriver& display_driver);
    void relay_to_worker(const SessionOptions& options);
};

void EngineLink::SharedState::run_engine(SessionOptions options, DisplayDriver& display_driver) {
    const std::vector<DeviceInfo> selected_devices = [&] {
        const CancellationScope scope{stop_source.get_token()};
        return select_devices(options.device);
    }();
    const DeviceInfo& device = selected_devices.front();
    DeviceListReply devices{.selected_index = device.index};
    for (const DeviceInfo& listed_device : list_devices()) devices.names.push_back(listed_device.name);
    post_reply(devices);
    for (const std::string& advice : describe_missing_gpu_drivers(list_devices())) post_reply(LogMessage{advice});

    if (selected_devices.size() == 1) options.device = std::to_string(device.index);
    if (device.is_cpu())
        relay_to_worker(options);
    else
        run_session(options, display_driver, requests, [this](SessionReply reply) { post_reply(std::move(reply)); });
}

void EngineLink::SharedState::relay_to_worker(const SessionOptions& options) {
    const FileDescriptor file{memfd_create("clview-frames", MFD_CLOEXEC)};
    if (ftruncate(file.get(), worker_frames_bytes) != 0)
        throw std::system_error{errno, std::generic_category(), "Cannot create shared memory for the worker's frames"};
    frames = map_frames(file.get());

    // /proc/self/exe is this program even after its file has been replaced. Standard input may carry raw frames.
    ChildProcess worker{{"/proc/self/exe", std::string{worker_argument}},
                        {.redirects = {{file.get(), worker_frames}, {STDIN_FILENO, STDIN_FILENO}}}};
    const int socket = worker.get_socket();
    send_fields(socket, {encode_message(options)});

    bool has_stop_reason = false;
    std::jthread reader{[&] {
        while (const auto fields = receive_fields(socket)) {
            auto reply = decode_message<SessionReply>(fields->at(0));
            if (auto* frame = std::get_if<Frame>(&reply))
                frame->pixels = frames.get() + frame->slot * worker_slot_bytes;
            has_stop_reason = std::holds_alternative<StoppedReply>(reply);
            post_reply(std::move(reply));
        }
        requests.push(SessionCommand::quit);
    }};
    for (;;) {
        const std::optional<SessionRequest> request = requests.pop(60);
        if (!request) continue;
        if (const auto* signal = std::get_if<SessionCommand>(&*request); signal && *signal == SessionCommand::quit)
            break;
        send_fields(socket, {encode_message(*request)});
    }
    const ExitStatus status = worker.kill();
    shutdown(socket, SHUT_RDWR);
    reader.join();
    if (!has_stop_reason) throw Error{fmt::format("The process that runs the kernels crashed: {}.", to_string(status))};
}

EngineLink::EngineLink(SessionOptions options, std::shared_ptr<DisplayDriver> display_driver,
                       std::function<void()> wake)
    : shared_{std::make_shared<SharedState>()} {
    shared_->wake = std::move(wake);
    thread_ = std::thread{
        [shared = shared_, session_options = std::move(options), driver = std::move(display_driver)]() mutable {
            run_and_report_failure([&](SessionReply reply) { shared->post_reply(std::move(reply)); },
                                   [&] { shared->run_engine(session_options, *driver); });
            driver.reset();
            shared->finished.set_value();
        }};
}

EngineLink::~EngineLink() {
    send_request(SessionCommand::quit);
    shared_->stop_source.request_stop();
    // A kernel that hangs on a GPU cannot be cancelled, so the thread is detached after a timeout.
    if (shared_->finished.get_future().wait_for(std::chrono::seconds{3}) == std::future_status::ready)
        thread_.join();
    else
        thread_.detach();
}

void EngineLink::send_request(SessionRequest request) { shared_->requests.push(std::move(request)); }

std::optional<SessionReply> EngineLink::receive_reply() { return shared_->replies.pop(); }

void serve_if_worker(int argc, char** argv) {
    if (argc != 2 || argv[1] != worker_argument) return;
    initialize_child_process();
    fcntl(worker_frames, F_SETFD, FD_CLOEXEC);

    const auto receive = [] {
        const auto fields = receive_fields(parent_socket);
        // The window's process has exited, and a non-terminating kernel must not outlive it.
        if (!fields) std::_Exit(0);
        return fields->at(0);
    };
    const auto options = decode_message<SessionOptions>(receive());
    BlockingQueue<SessionRequest> requests;
    const std::jthread receiver{[&] {  // never joined: this function ends the process
        for (;;) requests.push(decode_message<SessionRequest>(receive()));
    }};

    std::mutex send_mutex;
    const ReplyCallback post = [&](const SessionReply& reply) {
        const std::scoped_lock lock{send_mutex};
        send_fields(parent_socket, {encode_message(reply)});
        if (std::holds_alternative<StoppedReply>(reply)) std::_Exit(1);
    };
    run_and_report_failure(post, [&] {
        WorkerDisplayDriver display_driver;
        run_session(options, display_driver, requests, post);
    });
    std::_Exit(0);
}

}  // namespace clview::detail
