#pragma once

#include <future>
#include <list>

#include "job/render_job.h"
#include "session/session.h"

namespace clview::detail {

// Renders and writes the images that the window has requested. Each request ends in one SaveImageResult.
class CaptureQueue {
public:
    explicit CaptureQueue(ReplyCallback post_reply) : post_reply_{std::move(post_reply)} {}

    // Writes the current contents of `engine`'s film to `path` asynchronously.
    void save_current_image(Engine& engine, const std::string& path);

    // Queues a final-quality render of `engine`'s current view. It runs on a separate engine, so the window's view may
    // change meanwhile.
    void enqueue_render(const Engine& engine, EngineOptions options, const std::string& path);
    void cancel_renders();

    // Reports finished writes, and advances the first queued render for about `budget_seconds`. Returns whether it
    // rendered.
    bool advance_renders(double budget_seconds);

    [[nodiscard]] std::optional<float> get_progress() const;
    [[nodiscard]] bool is_busy() const { return !renders_.empty() || !writes_.empty(); }

private:
    struct PendingRender {
        std::string path;
        std::unique_ptr<Engine> engine;
        std::optional<RenderJob> job;
    };

    void start_write(const std::string& path, RenderedImage image, View view);

    ReplyCallback post_reply_;
    std::list<PendingRender> renders_;
    std::list<std::future<SaveImageResult>> writes_;
};

}  // namespace clview::detail
