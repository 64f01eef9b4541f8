#include "job/job_callbacks.h"

namespace clview::detail {

JobCallbacks JobCallbacks::make_item_callbacks(int index, int count) const {
    JobCallbacks callbacks = *this;
    callbacks.progress = [total = progress, index, count](double fraction) { total((index + fraction) / count); };
    return callbacks;
}

}  // namespace clview::detail
