#include "session/capture_queue.h"

#include <fmt/core.h>

namespace clview::detail {

void CaptureQueue::start_write(const std::string& path, RenderedImage image, View view) {
    writes_.push_back(std::async(std::launch::async, [path, pixels = std::move(image), saved_view = std::move(view)] {
        return try_write_rendered_image(path, pixels, saved_view);
    }));
}

void CaptureQueue::save_current_image(Engine& engine, const std::string& path) {
    try {
        RenderedImage image = read_rendered_image(engine, path);
        image.sample_limit = engine.get_settings().render.samples;
        const Size size = image.bytes.pixels.empty() ? image.linear.size : image.bytes.size;
        start_write(path, std::move(image), make_image_view(engine, size, engine.get_sample_count()));
    } catch (const Error& error) {
        post_reply_(SaveImageResult{path, error.what()});
    }
}

void CaptureQueue::enqueue_render(const Engine& engine, EngineOptions options, const std::string& path) {
    try {
        check_image_path(path);
        renders_.push_back({path, std::make_unique<Engine>(engine, std::move(options))});
    } catch (const Error& error) {
        post_reply_(SaveImageResult{path, error.what()});
    }
}

void CaptureQueue::cancel_renders() {
    for (const PendingRender& render : renders_)
        post_reply_(SaveImageResult{.path = render.path, .is_cancelled = true});
    renders_.clear();
}

bool CaptureQueue::advance_renders(double budget_seconds) {
    std::erase_if(writes_, [this](std::future<SaveImageResult>& pending) {
        const bool is_done = pending.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
        if (is_done) post_reply_(pending.get());
        return is_done;
    });
    if (renders_.empty()) return false;
    PendingRender& render = renders_.front();
    try {
        if (!render.job) {
            render.engine->poll_results();
            if (render.engine->is_busy()) return false;
            if (!render.engine->is_ready()) throw Error{render.engine->get_status().error_message};
            render.job.emplace(*render.engine, render.path);
        }
        if (render.job->advance(budget_seconds)) return true;
        start_write(render.path, std::move(render.job->get_image()), render.job->make_view());
    } catch (const std::bad_alloc&) {
        post_reply_(SaveImageResult{
            render.path, fmt::format("Cannot render '{}': out of host memory. Lower render.size.", render.path)});
    } catch (const Error& error) {
        post_reply_(SaveImageResult{render.path, error.what()});
    }
    renders_.pop_front();
    return true;
}

std::optional<float> CaptureQueue::get_progress() const {
    if (renders_.empty()) return std::nullopt;
    return renders_.front().job ? renders_.front().job->get_progress() : 0;
}

}  // namespace clview::detail
