// Stores a window's unsaved edits on disk, and recovers those that earlier windows left for the same model.
#pragma once

#include <functional>

#include "core/clock.h"
#include "render/status.h"
#include "ui/edit_store.h"

namespace clview::detail {

// Edits are unsaved while they differ from those that the view was opened or last saved with. Methods take all of the
// view's values and use only the edits among them.
class UnsavedEdits {
public:
    using ErrorHandler = std::function<void(const std::string& message)>;

    // I/O errors go to `on_error` and are not fatal.
    UnsavedEdits(fs::path directory, ErrorHandler on_error);

    // Stops tracking, and leaves the record for a later window. Returns whether a record exists.
    bool close_view(const Values& values);

    // Call after each SceneOpenedReply. Starts tracking, with `values` as the saved state, or follows a change of the
    // models.
    void track_view(const SceneInfo& scene_info, const Values& values);

    // Whether a view of these files and values carries over the unsaved edits of the tracked one.
    [[nodiscard]] bool continues_view(const std::vector<std::string>& files, const Values& values) const;

    // Writes or removes the record if the edits have changed. While `is_dragging`, does so at most once a second.
    void store_changes(const Values& values, bool is_dragging = false);

    void mark_saved(const Values& values);

    // Returns the newest recovered record, or null. The next three methods require one.
    [[nodiscard]] const EditRecord* get_recovered_record() const {
        return recovered_records_.empty() ? nullptr : &recovered_records_.front();
    }
    void restore_recovered_record(Values& values);
    void discard_recovered_record();
    void postpone_recovered_record();

    [[nodiscard]] size_t get_recovered_record_count() const { return recovered_records_.size(); }

private:
    void update_record();

    EditStore store_;
    ErrorHandler on_error_;
    bool is_tracking_ = false;
    bool write_failed_ = false;
    std::vector<std::string> files_;
    Values saved_edits_;
    EditRecord record_;  // its id is 0 while nothing is unsaved
    Stopwatch write_timer_;
    std::vector<EditRecord> recovered_records_;
};

}  // namespace clview::detail
