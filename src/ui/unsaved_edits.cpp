#include "ui/unsaved_edits.h"

#include <utility>

#include <fmt/core.h>

#include "settings/edits.h"

namespace clview::detail {
namespace {

constexpr double drag_write_interval_seconds = 1;

Values apply_record(Values values, const EditRecord& record) {
    for (const std::string& key : record.removed_keys) values.erase(key);
    for (const auto& [key, value] : select_edits(record.edits)) values[key] = value;
    return values;
}

}  // namespace

UnsavedEdits::UnsavedEdits(fs::path directory, ErrorHandler on_error)
    : store_{std::move(directory)}, on_error_{std::move(on_error)} {}

bool UnsavedEdits::close_view(const Values& values) {
    store_changes(values);
    if (write_failed_) update_record();
    while (!recovered_records_.empty()) postpone_recovered_record();
    const u64 id = std::exchange(record_, {}).id;
    if (id != 0) store_.unlock_record(id);
    is_tracking_ = false;
    files_.clear();
    return !std::exchange(write_failed_, false) && id != 0;
}

void UnsavedEdits::track_view(const SceneInfo& scene_info, const Values& values) {
    if (!scene_info.has_scene) return;
    const bool is_new_view = !std::exchange(is_tracking_, true);
    if (is_new_view) saved_edits_ = record_.edits = select_edits(values);
    saved_edits_ = rename_index_edits(std::move(saved_edits_), scene_info.named_edit_keys);
    if (!is_new_view && files_ == scene_info.inputs.files) return;

    files_ = scene_info.inputs.files;
    record_.model_ids = identify_models(files_);
    if (record_.id != 0) update_record();
    while (!recovered_records_.empty()) postpone_recovered_record();
    for (EditRecord& record : store_.lock_records(record_.model_ids, record_.id)) {
        if (apply_record(values, record) != values)
            recovered_records_.push_back(std::move(record));
        else
            store_.unlock_record(record.id);
    }
}

bool UnsavedEdits::continues_view(const std::vector<std::string>& files, const Values& values) const {
    return record_.id != 0 && identify_models(files) == record_.model_ids && select_edits(values) == record_.edits;
}

void UnsavedEdits::store_changes(const Values& values, bool is_dragging) {
    if (!is_tracking_ || (is_dragging && write_timer_.get_elapsed_seconds() < drag_write_interval_seconds)) return;
    Values edits = select_edits(values);
    if (edits == record_.edits) return;
    record_.edits = std::move(edits);
    update_record();
}

void UnsavedEdits::mark_saved(const Values& values) {
    saved_edits_ = record_.edits = select_edits(values);
    update_record();
}

void UnsavedEdits::update_record() {
    write_timer_ = {};
    if (record_.edits == saved_edits_) {
        if (record_.id != 0) store_.remove_record(std::exchange(record_.id, 0));
        write_failed_ = false;
        return;
    }
    record_.removed_keys.clear();
    for (const auto& entry : saved_edits_)
        if (!record_.edits.contains(entry.first)) record_.removed_keys.push_back(entry.first);
    try {
        store_.write_record(record_);
        write_failed_ = false;
    } catch (const std::exception& error) {
        if (!std::exchange(write_failed_, true))
            on_error_(fmt::format("Unsaved edits cannot be stored, so save the view (Ctrl+S). {}", error.what()));
    }
}

void UnsavedEdits::restore_recovered_record(Values& values) {
    values = apply_record(std::move(values), recovered_records_.front());
    store_changes(values);
    // The recovered record is removed only once this window's record holds its edits.
    if (write_failed_)
        postpone_recovered_record();
    else
        discard_recovered_record();
}

void UnsavedEdits::discard_recovered_record() {
    store_.remove_record(recovered_records_.front().id);
    recovered_records_.erase(recovered_records_.begin());
}

void UnsavedEdits::postpone_recovered_record() {
    store_.unlock_record(recovered_records_.front().id);
    recovered_records_.erase(recovered_records_.begin());
}

}  // namespace clview::detail
