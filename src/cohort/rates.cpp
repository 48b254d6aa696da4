#include "oncoloom/cohort/rates.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "oncoloom/core/features.hpp"
#include "oncoloom/stats/contingency.hpp"

namespace oncoloom::cohort {
namespace {

/// By each feature's least p and q.
Passes count_passes(std::span<const GroupTest* const> tests) {
  std::map<std::string_view, std::pair<double, double>> least;
  for (const GroupTest* test : tests) {
    if (std::isnan(test->q)) continue;
    auto& [p, q] = least.try_emplace(test->feature, 1, 1).first->second;
    p = std::min(p, test->p);
    q = std::min(q, test->q);
  }
  Passes passes{least.size()};
  for (const auto& [feature, values] : least) {
    if (values.first <= 0.05) passes.nominal.emplace_back(feature);
    if (values.second < 0.05) passes.significant.emplace_back(feature);
  }
  return passes;
}

struct Tests {
  std::vector<const GroupTest*> listed;
  std::vector<const GroupTest*> unlisted;
};

Rate rate_of(std::string group, const Tests& tests) {
  Rate rate{std::move(group), count_passes(tests.listed), count_passes(tests.unlisted)};
  if (rate.listed.tested == 0 || rate.unlisted.tested == 0) return rate;
  const auto passed = [](const Passes& passes) { return static_cast<Index>(passes.significant.size()); };
  const auto failed = [&](const Passes& passes) {
    return static_cast<Index>(passes.tested) - passed(passes);
  };
  const stats::TwoByTwo table{passed(rate.listed), failed(rate.listed), passed(rate.unlisted),
                              failed(rate.unlisted)};
  rate.p = stats::exact_upper_tail({&table, 1});
  return rate;
}

}  // namespace

FeatureTable unlisted_features(const FeatureTable& table, const Names& listed, std::size_t most) {
  std::vector<bool> is_listed(table.features.size());
  for (const Index j : match_features(table.features, listed)) {
    if (j != absent) is_listed[j] = true;
  }
  Indices others = order_by_name(table.features);
  std::erase_if(others, [&](Index j) { return is_listed[j]; });
  Indices columns(std::min(most, others.size()));
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = others[i * others.size() / columns.size()];
  return table.select(columns);
}

std::vector<Rate> rates(std::span<const GroupTest> listed, std::span<const GroupTest> unlisted) {
  std::map<std::string, Tests> groups;
  Tests all;
  for (const GroupTest& test : listed) groups[test.group].listed.push_back(all.listed.emplace_back(&test));
  for (const GroupTest& test : unlisted)
    groups[test.group].unlisted.push_back(all.unlisted.emplace_back(&test));
  std::vector<Rate> rows;
  for (const auto& [group, tests] : groups) rows.push_back(rate_of(group, tests));
  if (groups.size() > 1) rows.push_back(rate_of("any", all));
  return rows;
}

}  // namespace oncoloom::cohort
