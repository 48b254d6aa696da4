#include "oncoloom/cohort/survival.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "oncoloom/cohort/ranking.hpp"
#include "oncoloom/core/covariates.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {
namespace {

/// The patients analysed together, latest first.
struct Group {
  Indices rows;  ///< In the matrix.
  std::vector<stats::Subject> subjects;
  Matrix<double> covariates;
};

/// A group's patients who have one feature.
struct Sample {
  Sample(const Table<double>& table, Index feature, const Group& group) {
    for (Index i = 0; i < group.rows.size(); ++i) {
      const double value = table.values(group.rows[i], feature);
      if (std::isnan(value)) continue;
      members.push_back(i);
      subjects.push_back(group.subjects[i]);
      values.push_back(value);
    }
    if (values.empty()) return;
    const double low = std::ranges::min(values);
    const double high = std::ranges::max(values);
    two_valued = std::ranges::all_of(values, [&](double value) { return value == low || value == high; });
    cut = two_valued ? low : stats::quantile(values, 0.5);
    for (const double value : values) sides.push_back(value > cut ? 1 : 0);
  }

  Indices members;
  std::vector<stats::Subject> subjects;
  std::vector<double> values;
  std::vector<double> sides;
  bool two_valued = false;
  double cut = 0;
};

std::map<std::string, Group> assemble(const Table<double>& table, const Sheet& clinical,
                                      const FollowUp& outcomes, const Sheet* all_covariates,
                                      const SurvivalOptions& options, Monitor& monitor) {
  const Indices eligible =
      options.all_samples ? all_indices(table.samples.size()) : one_tumour_per_patient(table, monitor);
  const Labels tumours{table.source, pick(table.samples, eligible)};
  std::vector<const Labels*> tables{&tumours, &outcomes};
  const Sheet sheet = all_covariates != nullptr ? complete_cases(*all_covariates, monitor) : Sheet();
  if (all_covariates != nullptr) tables.push_back(&sheet);
  const Join join = join_samples(tables, monitor);
  const std::vector<stats::Subject> subjects = pick(outcomes.subjects, join.rows[1]);
  Matrix<double> covariates(subjects.size(), 0);
  if (all_covariates != nullptr) {
    covariates = Covariates(sheet, join.rows[2], join.rows[2]).encode(sheet, join.rows[2]);
  }

  Names labels(subjects.size(), "all");
  if (!options.by.empty()) {
    const Index column = clinical.column(options.by);
    const Indices rows = pick(outcomes.rows, join.rows[1]);
    if (const Names levels = clinical.levels(column, rows);
        levels.empty() || 2 * levels.size() > rows.size()) {
      throw InputError(fmt::format("{}: {} has {} values among {} samples, so it does not name groups",
                                   clinical.source, options.by, levels.size(), rows.size()));
    }
    labels = pick(clinical.columns[column].text, rows);
  }
  std::map<std::string, Indices> members;
  for (const Index i : stats::latest_first(subjects)) members[labels[i]].push_back(i);
  monitor.dropped(fmt::format("samples without a value of {}", options.by), pick(join.samples, members[""]));
  members.erase("");
  std::map<std::string, Group> groups;
  for (const auto& [name, own] : members) {
    groups[name] = {pick(eligible, pick(join.rows[0], own)), pick(subjects, own),
                    covariates.select_rows(own)};
  }
  return groups;
}

void fit_cox(const Sample& sample, const std::vector<double>& predictor, const Group& group,
             SurvivalRow& row) {
  Matrix<double> design(predictor.size(), 1 + group.covariates.cols());
  for (std::size_t i = 0; i < predictor.size(); ++i) {
    design(i, 0) = predictor[i];
    std::ranges::copy(group.covariates.row(sample.members[i]), design.row(i).begin() + 1);
  }
  const stats::CoxFit fit = stats::cox(sample.subjects, design);
  row.hr = std::exp(fit.coefficient);
  row.ci_low = std::exp(fit.coefficient - stats::z_975 * fit.se);
  row.ci_high = std::exp(fit.coefficient + stats::z_975 * fit.se);
  row.cox_p = stats::normal_two_sided(fit.coefficient / fit.se);
  if (std::isnan(fit.coefficient)) row.note = "no information";
  if (!std::isinf(fit.coefficient)) return;
  row.note = "separation";
  for (std::size_t i = 0; i < predictor.size(); ++i) design(i, 0) = 0;
  const double gain = fit.log_likelihood - stats::cox(sample.subjects, design).log_likelihood;
  row.cox_p = stats::normal_two_sided(std::sqrt(2 * std::max(0.0, gain)));
}

void use_observed_ratio(const Sample& sample, SurvivalRow& row) {
  const stats::GroupEvents high = stats::group_events(sample.subjects, sample.sides);
  const auto all = static_cast<double>(row.events);
  row.hr = (all - high.observed) / (all - high.expected) / (high.observed / high.expected);
  const double margin =
      row.hr > 0 && std::isfinite(row.hr)
          ? std::exp(stats::z_975 * std::sqrt(1 / high.expected + 1 / (all - high.expected)))
          : not_available;
  row.ci_low = row.hr / margin;
  row.ci_high = row.hr * margin;
}

SurvivalRow test(const Sample& sample, const Group& group, const SurvivalOptions& options) {
  const bool continuous = options.predictor == Predictor::continuous;
  SurvivalRow row{
      .n = sample.values.size(),
      .events = static_cast<std::size_t>(std::ranges::count_if(sample.subjects, &stats::Subject::event)),
      .n_high = static_cast<std::size_t>(std::ranges::count(sample.sides, 1.0))};
  if (row.n_high == 0 && (!continuous || sample.two_valued || row.n == 0)) {
    row.note = "no variation";
    return row;
  }
  if (static_cast<double>(std::ranges::count(sample.values, 0.0)) >
      options.max_zeros * static_cast<double>(row.n)) {
    row.note = "mostly zero";
    return row;
  }
  fit_cox(sample, continuous ? sample.values : sample.sides, group, row);
  row.p =
      continuous || group.covariates.cols() > 0 ? row.cox_p : stats::log_rank(sample.subjects, sample.sides);
  if (options.ratio == Ratio::low_over_high) use_observed_ratio(sample, row);
  return row;
}

SurvivalCurves curves_of(const Sample& sample, const SurvivalRow& row) {
  SurvivalCurves curves{row, {"low", "high"}};
  if (sample.two_valued) {
    curves.names = {fmt::format("{:g}", sample.cut), fmt::format("{:g}", std::ranges::max(sample.values))};
  }
  for (const Index side : {0U, 1U}) {
    curves.steps[side] = stats::kaplan_meier(
        pick(sample.subjects,
             indices_where(sample.sides.size(), [&](Index i) { return sample.sides[i] == side; })));
  }
  return curves;
}

}  // namespace

Survival survival(const Table<double>& table, const Sheet& clinical, const Sheet* covariates,
                  const SurvivalOptions& options, Monitor& monitor) {
  if (options.ratio == Ratio::low_over_high &&
      (covariates != nullptr || options.predictor != Predictor::split)) {
    throw UsageError("--ratio low-over-high takes neither --covariates nor a continuous predictor",
                     "pass --ratio cox");
  }
  const FollowUp outcomes = follow_up(clinical, options.time, options.event, monitor);
  const std::map<std::string, Group> groups =
      assemble(table, clinical, outcomes, covariates, options, monitor);
  const Indices features = order_by_name(table.features);
  const auto is_small = [&](const SurvivalRow& row) {
    const bool has_sides = options.predictor == Predictor::split || row.n_high > 0;
    return has_sides && std::min(row.n_high, row.n - row.n_high) < options.min_group;
  };

  Survival result{.time_label = outcomes.time_label};
  for (const auto& named : groups) {
    std::vector<SurvivalRow> rows(features.size());
    parallel_for(features.size(), [&](std::size_t j) {
      if (j % 256 == 0) {
        monitor.progress("testing", static_cast<double>(result.rows.size() + j) /
                                        static_cast<double>(groups.size() * rows.size()));
      }
      SurvivalRow& row = rows[j] = test(Sample(table, features[j], named.second), named.second, options);
      row.feature = table.features[features[j]];
      row.group = named.first;
      if (row.note.empty() && is_small(row)) row.note = "small group";
    });
    adjust_and_rank(rows, [&](const SurvivalRow& row) { return !is_small(row); });
    result.rows.insert(result.rows.end(), rows.begin(), rows.end());
  }
  if (const auto count = std::ranges::count(result.rows, "separation", &SurvivalRow::note); count > 0) {
    monitor.note(fmt::format(
        "{} rows show separation: their hazard ratio has no finite estimate, but their p stands", count));
  }

  for (const SurvivalRow& row : leading(result.rows, options.curves)) {
    if (row.n_high > 0) {
      result.curves.push_back(curves_of(Sample(table, table.column(row.feature), groups.at(row.group)), row));
    }
  }
  return result;
}

}  // namespace oncoloom::cohort
