#include "oncoloom/cae/cohort.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"

namespace oncoloom::cae {
namespace {

constexpr std::size_t most_classes = 500;

void report_missing(const Table<float>& data, Monitor& monitor) {
  const auto missing =
      std::ranges::count_if(data.values.flat(), [](float value) { return std::isnan(value); });
  if (missing == 0) return;
  monitor.warn(fmt::format("{}: {} missing values count as their feature's training mean, and are not scored",
                           data.source, missing));
}

}  // namespace

Cohort::Cohort(Table<float> matrix, const Sheet* labels, const std::string& column, Monitor& monitor)
    : data(std::move(matrix)),
      rows(order_by_name(data.samples)),
      columns(order_by_name(data.features)),
      features(pick(data.features, columns)),
      classes(rows.size(), absent) {
  report_missing(data, monitor);
  if (labels == nullptr) return;
  if (labels->columns.empty()) throw InputError(labels->source + ": there is no column of labels");
  const Index label = column.empty() ? 0 : labels->column(column);
  const Indices sheet_rows = look_up_samples(data, *labels, monitor);
  Indices found = sheet_rows;
  std::erase(found, absent);
  class_names = distinct(labels->levels(label, found));
  if (class_names.size() < 2 || 2 * class_names.size() > found.size()) {
    throw InputError(fmt::format("{}: {} has {} values among {} samples, so it does not name classes",
                                 labels->source, labels->features[label], class_names.size(), found.size()),
                     "name the column of classes with --column");
  }
  if (class_names.size() > most_classes) {
    throw InputError(
        fmt::format("{}: {} has {} classes, and at most {} can be told apart, as each pair has an SVM",
                    labels->source, labels->features[label], class_names.size(), most_classes),
        "name a column of coarser classes with --column");
  }
  const NameIndex index(class_names);
  for (const Index row : rows) {
    if (sheet_rows[row] != absent) classes[row] = index.find(labels->columns[label].text[sheet_rows[row]]);
  }
  monitor.note(fmt::format("{} of {} samples have one of the {} classes of {}", labelled(rows).size(),
                           rows.size(), class_names.size(), labels->features[label]));
}

Indices Cohort::labelled(const Indices& among) const {
  Indices kept = among;
  std::erase_if(kept, [&](Index row) { return classes[row] == absent; });
  return kept;
}

learn::Split Cohort::split(const Holdout& holdout) const {
  return learn::hold_out(rows, holdout.share, Random(holdout.seed).derive("test"),
                         holdout.stratified ? pick(classes, rows) : Indices());
}

}  // namespace oncoloom::cae
