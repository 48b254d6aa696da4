#pragma once

#include <string>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"
#include "oncoloom/stats/survival.hpp"

namespace oncoloom::cohort {

/// The samples of a clinical table that have a time and a status.
struct FollowUp : Labels {
  std::vector<stats::Subject> subjects;
  Indices rows;  ///< In the table.
  std::string time_label;
};

/// With `time` and `event` empty, finds the usual overall-survival columns by name, or builds the time
/// from the GDC's two. Events are 0/1, 1/2, words such as Dead and Alive, or as in "1:DECEASED".
/// Logs the columns and the coding that it used.
[[nodiscard]] FollowUp follow_up(const Sheet& clinical, const std::string& time, const std::string& event,
                                 Monitor& monitor);

}  // namespace oncoloom::cohort
