#include "oncoloom/cohort/follow_up.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/numbering.hpp"

namespace oncoloom::cohort {
namespace {

struct Columns {
  Index event = absent;
  Index time = absent;
  Index time_if_censored = absent;
};

/// Also finds the GDC's "demographic.vital_status" by its last part. Of "OS" and "_OS", takes the shorter.
Index find_column(const Sheet& sheet, std::string_view word) {
  const Indices found = indices_where(sheet.features.size(), [&](Index j) {
    const std::string key = keyword(sheet.features[j]);
    if (!key.ends_with(word)) return false;
    const std::string prefix = key.substr(0, key.size() - word.size());
    return prefix.empty() || prefix == "demographic" || prefix == "diagnoses";
  });
  return found.empty() ? absent
                       : std::ranges::min(found, {}, [&](Index j) { return sheet.features[j].size(); });
}

Columns usual_columns(const Sheet& sheet) {
  // The event, the time, and the time of those still alive where that is apart. Xena's "_OS" is a time
  // and its "OS" an event, so each is only taken along with its partner.
  constexpr std::string_view usual[][3] = {
      {"os", "ostime", "ostime"},
      {"osind", "os", "os"},
      {"osstatus", "osmonths", "osmonths"},
      {"osstatus", "osdays", "osdays"},
      {"osstatus", "ostime", "ostime"},
      {"osevent", "ostime", "ostime"},
      {"overallsurvivalstatus", "overallsurvivalmonths", "overallsurvivalmonths"},
      {"vitalstatus", "daystodeath", "daystolastfollowup"},
      {"vitalstatus", "deathdaysto", "lastcontactdaysto"},
      {"overallsurvivalstatus", "daystolastfollowup", "daystolastfollowup"},
      {"event", "timetoevent", "timetoevent"},
  };
  for (const auto& [event, time, time_if_censored] : usual) {
    const Columns found{find_column(sheet, event), find_column(sheet, time),
                        find_column(sheet, time_if_censored)};
    if (std::max({found.event, found.time, found.time_if_censored}) != absent) return found;
  }
  for (const std::string_view time : {"time", "days", "months", "years", "survivaltime", "futime"}) {
    for (const std::string_view event : {"status", "event", "death", "vitalstatus", "fustat"}) {
      const Columns found{find_column(sheet, event), find_column(sheet, time), find_column(sheet, time)};
      if (std::max(found.event, found.time) != absent) return found;
    }
  }
  throw InputError(fmt::format("{}: found no columns of overall survival among {}", sheet.source,
                               preview(sheet.features, 15)),
                   "name them with --time and --event");
}

std::optional<bool> event_of_word(const std::string& text) {
  if (text.starts_with("1:") || text.starts_with("0:")) return text[0] == '1';
  const std::string word = keyword(text);
  for (const std::string_view event :
       {"dead", "deceased", "death", "died", "event", "yes", "progressed", "recurredprogressed"}) {
    if (word == event) return true;
  }
  for (const std::string_view none : {"alive", "living", "censored", "no", "notprogressed", "diseasefree"}) {
    if (word == none) return false;
  }
  return std::nullopt;
}

/// Nothing where the status is missing.
std::vector<std::optional<bool>> read_events(const Sheet& sheet, Index col, Monitor& monitor) {
  const Sheet::Column& column = sheet.columns[col];
  const double censored = std::ranges::count(column.numbers, 2.0) > 0 ? 1 : 0;
  std::vector<std::optional<bool>> events(column.text.size());
  std::array<Numbering, 2> spellings;
  for (Index row = 0; row < events.size(); ++row) {
    const std::string& text = column.text[row];
    const double number = column.numbers[row];
    if (text.empty() || (std::isnan(number) && keyword(text) == "unknown")) continue;
    const std::optional<bool> event =
        number == censored || number == censored + 1 ? number != censored : event_of_word(text);
    if (!event) {
      throw InputError(fmt::format("{}: expected a status, found \"{}\"{}", sheet.locate(row, col), text,
                                   number == 0 ? " in a column that also has 2" : ""),
                       "code censored and event as 0 and 1, 1 and 2, or Alive and Dead");
    }
    events[row] = event;
    spellings[*event ? 1 : 0].add(text);
  }
  monitor.note(fmt::format("{}: in {}, an event is \"{}\" and censored is \"{}\"", sheet.source,
                           sheet.features[col], preview(distinct(spellings[1].names())),
                           preview(distinct(spellings[0].names()))));
  return events;
}

double read_time(const Sheet& sheet, Index row, Index col) {
  const Sheet::Column& column = sheet.columns[col];
  const std::string& text = column.text[row];
  if (std::isnan(column.numbers[row]) && !text.empty() && keyword(text) != "inf") {
    throw InputError(fmt::format("{}: expected a time, found \"{}\"", sheet.locate(row, col), text),
                     "give the time since the start as a plain number, not a date, and without units, "
                     "thousands separators or a decimal comma");
  }
  return column.numbers[row];
}

}  // namespace

FollowUp follow_up(const Sheet& clinical, const std::string& time, const std::string& event,
                   Monitor& monitor) {
  if (time.empty() != event.empty()) throw UsageError("--time and --event go together");
  const Columns columns = time.empty()
                              ? usual_columns(clinical)
                              : Columns{clinical.column(event), clinical.column(time), clinical.column(time)};
  const bool two_times = columns.time != columns.time_if_censored;
  const std::string& time_name = clinical.features[columns.time];
  monitor.note(fmt::format(
      "{}: the time is {}{}", clinical.source, time_name,
      two_times ? " for the dead, and otherwise " + clinical.features[columns.time_if_censored] : ""));
  const std::vector<std::optional<bool>> events = read_events(clinical, columns.event, monitor);

  FollowUp result{{.source = clinical.source}};
  result.time_label = two_times ? "Days" : time_name;
  for (Index row = 0; row < events.size(); ++row) {
    const std::optional<bool> happened = events[row];
    if (!happened) continue;
    const double duration = read_time(clinical, row, *happened ? columns.time : columns.time_if_censored);
    if (std::isnan(duration) || duration < 0) continue;
    result.samples.push_back(clinical.samples[row]);
    result.subjects.push_back({duration, *happened});
    result.rows.push_back(row);
  }
  if (std::ranges::none_of(result.subjects, &stats::Subject::event)) {
    throw InputError(fmt::format("{}: no sample has both an event and a time", clinical.source));
  }
  monitor.dropped(fmt::format("samples of {} without a status, or a time of zero or more", clinical.source),
                  pick(clinical.samples, other_indices(events.size(), result.rows)));
  return result;
}

}  // namespace oncoloom::cohort
