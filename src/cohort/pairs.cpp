#include <fmt/format.h>

#include <cmath>
#include <memory>
#include <numeric>

#include "oncoloom/cohort/associations.hpp"
#include "oncoloom/cohort/ranking.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/stats/metrics.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {
namespace {

bool has_valid_p(const Cooccurrence& /*row*/) { return true; }
/// Among fewer samples, chance often gives a perfect correlation, whose t is infinite.
bool has_valid_p(const Edge& row) { return row.n >= 10; }

/// test(i, j) for each i below `count` and each j below `others`; or, with `others` zero, above i.
template <class Row, class Test>
std::vector<Row> test_pairs(std::size_t count, std::size_t others, Monitor& monitor, Test test) {
  const auto start_of = [&](std::size_t i) { return others > 0 ? i * others : i * (2 * count - i - 1) / 2; };
  const std::size_t pairs = start_of(count);
  if (pairs == 0) throw InputError("there are fewer than two usable features, and so no pair to test");
  if (pairs > max_pairs) {
    throw InputError(fmt::format("{} pairs are more than the limit of {}", pairs, max_pairs),
                     "choose features with --feature-list, or with oncoloom-prep matrix --top-variance");
  }
  std::vector<Row> rows(pairs);
  parallel_for(count, [&](std::size_t i) {
    monitor.progress("testing", static_cast<double>(start_of(i)) / static_cast<double>(pairs));
    std::size_t at = start_of(i);
    for (std::size_t j = others > 0 ? 0 : i + 1; j < (others > 0 ? others : count); ++j) {
      rows[at++] = test(i, j);
    }
  });
  adjust_and_rank(rows, [](const Row& row) { return has_valid_p(row); });
  return rows;
}

/// A table's features in name order, ready to be correlated.
struct Variables {
  Variables(const Table<double>& table, const Indices& rows, Correlation method)
      : features(order_by_name(table.features)) {
    for (const Index j : features) {
      const std::vector<double>& own = values.emplace_back(pick(table.values.column(j), rows));
      const bool complete = std::ranges::none_of(own, [](double value) { return std::isnan(value); });
      units.push_back(complete ? unit_vector(own, method) : std::vector<double>());
    }
  }

  static std::vector<double> unit_vector(const std::vector<double>& values, Correlation method) {
    return stats::unit_vector(method == Correlation::spearman ? stats::rank(values).values : values);
  }

  Indices features;
  std::vector<std::vector<double>> values;
  std::vector<std::vector<double>>
      units;  ///< Empty for a feature with missing values, which is ranked for each pair.
};

}  // namespace

std::vector<Cooccurrence> cooccur(const Table<double>& table, std::size_t top, Monitor& monitor) {
  require_values(
      table, [](double value) { return value == 0 || value == 1; }, "0 or 1",
      "oncoloom-prep sga makes such a matrix");
  BitMatrix altered(table.features.size(), table.samples.size());
  BitMatrix known = altered;
  for (std::size_t i = 0; i < table.samples.size(); ++i) {
    for (std::size_t j = 0; j < table.features.size(); ++j) {
      if (table.values(i, j) == 1) altered.set(j, i);
      if (!std::isnan(table.values(i, j))) known.set(j, i);
    }
  }
  Indices carriers(altered.rows());
  for (std::size_t j = 0; j < carriers.size(); ++j) carriers[j] = compute::count_ones(altered.row(j));
  Indices genes = order_by_name(table.features);
  std::erase_if(genes, [&](Index j) { return carriers[j] == 0; });
  genes = largest(carriers, top, genes);
  monitor.dropped(fmt::format("features outside the {} most altered", genes.size()),
                  missing_from(table.features, pick(table.features, genes)));

  return test_pairs<Cooccurrence>(genes.size(), 0, monitor, [&](std::size_t i, std::size_t j) {
    const auto shared = [&](const BitMatrix& of_first, const BitMatrix& of_second) {
      return compute::count_shared(of_first.row(genes[i]), of_second.row(genes[j]));
    };
    const Index both = shared(altered, altered);
    const Index first_only = shared(altered, known) - both;
    const Index second_only = shared(known, altered) - both;
    const stats::TwoByTwo counts{both, first_only, second_only,
                                 shared(known, known) - both - first_only - second_only};
    return Cooccurrence{genes[i], genes[j], counts, stats::odds_ratio({&counts, 1}),
                        stats::fisher_two_sided(counts)};
  });
}

std::vector<Edge> correlate(const Table<double>& table, const Table<double>* other, Correlation method,
                            Monitor& monitor) {
  std::vector<const Labels*> tables{&table};
  if (other != nullptr) tables.push_back(other);
  const Join join = join_samples(tables, monitor);
  const Variables left(table, join.rows[0], method);
  const auto own_right =
      other != nullptr ? std::make_unique<Variables>(*other, join.rows[1], method) : nullptr;
  const Variables& right = other != nullptr ? *own_right : left;

  return test_pairs<Edge>(
      left.features.size(), other != nullptr ? right.features.size() : 0, monitor,
      [&](std::size_t i, std::size_t j) {
        const auto edge = [&](const std::vector<double>& x, const std::vector<double>& y) {
          const double r =
              x.empty() ? not_available
                        : std::clamp(std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0), -1.0, 1.0);
          return Edge{left.features[i], right.features[j], static_cast<Index>(x.size()), r,
                      stats::correlation_p(r, x.size())};
        };
        if (!left.units[i].empty() && !right.units[j].empty()) return edge(left.units[i], right.units[j]);
        const Indices both = indices_where(join.samples.size(), [&](Index s) {
          return !std::isnan(left.values[i][s] + right.values[j][s]);
        });
        return edge(Variables::unit_vector(pick(left.values[i], both), method),
                    Variables::unit_vector(pick(right.values[j], both), method));
      });
}

}  // namespace oncoloom::cohort
