#include "oncoloom/cohort/survival.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "oncoloom/cohort/ranking.hpp"
#include "oncoloom/core/covariates.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/numbering.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/learn/cox.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {
namespace {

/// The patients analysed together, latest first.
struct Group {
  Indices rows;  ///< In the matrix.
  std::vector<stats::Subject> subjects;
  stats::RiskSets risk_sets;
  learn::Adjustment adjustment;

  [[nodiscard]] Group select(const Indices& members) const {
    Group part{pick(rows, members), pick(subjects, members)};
    part.risk_sets = stats::RiskSets(part.subjects);
    const Matrix<double>& covariates = adjustment.covariates;
    part.adjustment = {covariates.select(all_indices(covariates.rows()), members), adjustment.start};
    return part;
  }
};

/// The two sides of a feature's values, none of which is missing.
struct Split {
  explicit Split(std::span<const double> values) : sides(values.size()) {
    if (values.empty()) return;
    const double first = values[0];
    const auto other = std::ranges::find_if(values, [&](double value) { return value != first; });
    const double second = other == values.end() ? first : *other;
    two_valued =
        std::all_of(other, values.end(), [&](double value) { return (value == first) | (value == second); });
    const double limit =
        two_valued ? std::min(first, second) : stats::quantile({values.begin(), values.end()}, 0.5);
    std::ranges::transform(values, sides.begin(),
                           [limit](double value) { return value > limit ? 1.0 : 0.0; });
    n_high = static_cast<std::size_t>(std::reduce(sides.begin(), sides.end()));
    levels = std::minmax(first, second);
  }

  std::vector<double> sides;  ///< 1 for the high one.
  std::size_t n_high = 0;
  bool two_valued = true;            ///< Or fewer.
  std::pair<double, double> levels;  ///< Those two.
};

Names group_labels(const Sheet& clinical, const Indices& rows, const std::string& by) {
  const Index column = clinical.column(by);
  if (const Names levels = clinical.levels(column, rows); levels.empty() || 2 * levels.size() > rows.size()) {
    throw InputError(fmt::format("{}: {} has {} values among {} samples, so it does not name groups",
                                 clinical.source, by, levels.size(), rows.size()));
  }
  return pick(clinical.columns[column].text, rows);
}

std::map<std::string, Group> assemble(const Labels& table, const Sheet& clinical, const FollowUp& outcomes,
                                      const Sheet* all_covariates, const SurvivalOptions& options,
                                      Monitor& monitor) {
  const Indices eligible =
      options.all_samples ? all_indices(table.samples.size()) : one_tumour_per_patient(table, monitor);
  const Labels tumours{table.source, pick(table.samples, eligible)};
  std::vector<const Labels*> tables{&tumours, &outcomes};
  const Sheet sheet = all_covariates != nullptr ? complete_cases(*all_covariates, monitor) : Sheet();
  if (all_covariates != nullptr) tables.push_back(&sheet);
  const Join join = join_samples(tables, monitor);
  Group all{pick(eligible, join.rows[0]), pick(outcomes.subjects, join.rows[1])};
  if (std::ranges::none_of(all.subjects, &stats::Subject::event)) {
    throw InputError(
        fmt::format("{}: none of the {} matched samples has an event", clinical.source, all.subjects.size()));
  }
  if (all_covariates != nullptr) {
    all.adjustment.covariates =
        Covariates(sheet, join.rows[2], join.rows[2]).encode(sheet, join.rows[2]).transposed();
  }

  std::map<std::string, Indices> members;
  if (options.by.empty()) {
    members["all"] = stats::latest_first(all.subjects);
  } else {
    const Names labels = group_labels(clinical, pick(outcomes.rows, join.rows[1]), options.by);
    for (const Index i : stats::latest_first(all.subjects)) members[labels[i]].push_back(i);
    monitor.dropped(fmt::format("samples without a value of {}", options.by),
                    pick(join.samples, members[""]));
    members.erase("");
  }
  std::map<std::string, Group> groups;
  for (const auto& [name, own] : members) {
    Group& group = groups[name] = all.select(own);
    group.adjustment = learn::adjust_for(group.risk_sets, std::move(group.adjustment.covariates));
  }
  return groups;
}

void set_cox(const stats::CoxFit& fit, SurvivalRow& row) {
  row.hr = std::exp(fit.coefficient);
  row.ci_low = std::exp(fit.coefficient - stats::z_975 * fit.se);
  row.ci_high = std::exp(fit.coefficient + stats::z_975 * fit.se);
  row.cox_p = stats::normal_two_sided(fit.z);
  row.z = fit.z;
  if (std::isnan(fit.coefficient)) row.note = std::isnan(fit.z) ? "no information" : "no convergence";
  if (std::isinf(fit.coefficient)) row.note = "separation";
}

void set_observed_ratio(const stats::TwoGroups& high, SurvivalRow& row) {
  const auto all = static_cast<double>(row.events);
  row.hr = (all - high.observed) / (all - high.expected) / (high.observed / high.expected);
  const double margin =
      row.hr > 0 && std::isfinite(row.hr)
          ? std::exp(stats::z_975 * std::sqrt(1 / high.expected + 1 / (all - high.expected)))
          : not_available;
  row.ci_low = row.hr / margin;
  row.ci_high = row.hr * margin;
}

/// Why a feature cannot be tested, if it cannot.
std::string_view obstacle(std::span<const double> values, const Split& split,
                          const SurvivalOptions& options) {
  if (values.empty()) return "all missing";
  if (split.n_high == 0 && split.two_valued) return "no variation";
  if (split.n_high == 0 && options.predictor == Predictor::split) return "none above median";
  const bool mostly_zero =
      options.max_zeros < 1 && static_cast<double>(std::ranges::count(values, 0.0)) >
                                   options.max_zeros * static_cast<double>(values.size());
  return mostly_zero ? "mostly zero" : "";
}

SurvivalRow test(std::span<const double> values, const Group& group, const SurvivalOptions& options) {
  const Split split(values);
  SurvivalRow row{.n = values.size(),
                  .events = group.risk_sets.events.size(),
                  .n_high = split.n_high,
                  .note = obstacle(values, split, options)};
  if (!row.note.empty()) return row;
  if (options.predictor == Predictor::continuous) {
    set_cox(learn::cox(group.risk_sets, values, group.adjustment), row);
  } else if (!group.adjustment.start.empty()) {
    set_cox(learn::cox(group.risk_sets, split.sides, group.adjustment), row);
  } else {
    const stats::TwoGroups sides = stats::compare_survival(group.risk_sets, split.sides);
    set_cox(sides.cox, row);
    row.z = sides.log_rank_z;
    if (options.ratio == Ratio::low_over_high) set_observed_ratio(sides, row);
  }
  row.p = stats::normal_two_sided(row.z);
  return row;
}

/// Returns use(values, group), without the patients who lack a value.
template <class Use>
auto with_known(std::span<double> values, const Group& group, const Use& use) {
  if (!std::isnan(std::reduce(values.begin(), values.end()))) return use(values, group);
  const Group known = group.select(where_present(values));
  return use(keep_present(values), known);
}

SurvivalCurves curves_of(std::span<const double> values, const Group& group, const SurvivalRow& row) {
  const Split split(values);
  SurvivalCurves curves{row, {"low", "high"}};
  if (split.two_valued) {
    curves.names = {fmt::format("{:g}", split.levels.first), fmt::format("{:g}", split.levels.second)};
  }
  for (const Index side : {0U, 1U}) {
    curves.steps[side] = stats::kaplan_meier(
        pick(group.subjects, indices_where(values.size(), [&](Index i) { return split.sides[i] == side; })));
  }
  return curves;
}

}  // namespace

Survival survival(const FeatureTable& table, const Sheet& clinical, const Sheet* covariates,
                  const SurvivalOptions& options, Monitor& monitor) {
  if (options.ratio == Ratio::low_over_high &&
      (covariates != nullptr || options.predictor != Predictor::split)) {
    throw UsageError("--ratio low-over-high takes neither --covariates nor a continuous predictor",
                     "pass --ratio cox");
  }
  const FollowUp outcomes = follow_up(clinical, options.time, options.event, monitor);
  const std::map<std::string, Group> groups =
      assemble(table, clinical, outcomes, covariates, options, monitor);
  const Indices places = places_in(order_by_name(table.features));
  const auto is_small = [&](const SurvivalRow& row) {
    return row.n_high > 0 && std::min(row.n_high, row.n - row.n_high) < options.min_group;
  };

  const std::size_t tests = groups.size() * places.size();
  require_memory(static_cast<double>((tests + places.size()) * sizeof(SurvivalRow)),
                 fmt::format("holding {} tests", tests));
  Survival result{.rows = std::vector<SurvivalRow>(tests), .time_label = outcomes.time_label};
  const auto count = static_cast<double>(groups.size());
  std::size_t done = 0;
  for (const auto& named : groups) {
    const Group& group = named.second;
    const std::span<SurvivalRow> rows = std::span(result.rows).subspan(done * places.size(), places.size());
    Stage stage(monitor, static_cast<double>(done) / count, static_cast<double>(done + 1) / count);
    ++done;
    const auto fit_bytes =
        static_cast<double>(16 * group.adjustment.covariates.size() + 128 * group.rows.size());
    table.for_each(
        group.rows, stage,
        [&](Index feature, std::span<double> values) {
          SurvivalRow& row = rows[places[feature]] = with_known(
              values, group,
              [&](std::span<const double> known, const Group& own) { return test(known, own, options); });
          row.feature = table.features[feature];
          row.group = named.first;
          if (row.note.empty() && is_small(row)) row.note = "small group";
        },
        fit_in_memory(fit_bytes, "a Cox model"));
    adjust_and_rank(rows, [&](const SurvivalRow& row) { return !is_small(row); });
  }
  if (const auto separated = std::ranges::count(result.rows, "separation", &SurvivalRow::note);
      separated > 0) {
    monitor.note(fmt::format(
        "{} rows show separation: their hazard ratio has no finite estimate, but their p stands", separated));
  }

  for (const SurvivalRow& row : leading(result.rows, options.curves)) {
    if (row.n_high == 0) continue;
    const Group& group = groups.at(row.group);
    std::vector<double> values = table.values(table.column(row.feature), group.rows);
    result.curves.push_back(with_known(values, group, [&](std::span<const double> known, const Group& own) {
      return curves_of(known, own, row);
    }));
  }
  return result;
}

}  // namespace oncoloom::cohort
