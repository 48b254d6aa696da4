#include "oncoloom/cevae/activity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

constexpr double correlation_alpha = 0.001;
constexpr double highest_logged = 30;

/// The genes that sets can use, in name order.
struct Genes {
  Names names;
  Matrix<double> values;  ///< Genes x samples, on the scale of the score.
  std::vector<double> means;
  compute::Tensor units;  ///< The values centred and of length one.
};

bool is_logged(const Table<double>& expression, Scale scale, Monitor& monitor) {
  require_not_negative(
      expression,
      "the score needs counts, TPM or the like, or log2(x + 1) of them; not z-scores or log ratios");
  if (scale != Scale::automatic) return scale == Scale::log2;
  const bool logged =
      std::ranges::none_of(expression.values.flat(), [](double value) { return value >= highest_logged; });
  monitor.note(fmt::format("{}: taken as {}, from its largest value; --input-scale overrides that",
                           expression.source, logged ? "log2(x + 1)" : "not logged"));
  return logged;
}

Genes usable_genes(const Table<double>& expression, const Indices& rows, const SetMembers& sets,
                   const ActivityOptions& options, Monitor& monitor) {
  Indices columns;
  for (const Indices& own : sets.positions) columns.insert(columns.end(), own.begin(), own.end());
  const Names wanted = distinct(pick(expression.features, columns));
  columns = NameIndex(expression.features).find(wanted);

  const bool logged = is_logged(expression, options.input_scale, monitor);
  Matrix<double> values = expression.values.select(rows, columns).transposed();
  Indices kept;
  Names incomplete;
  Names faint;
  Genes genes;
  for (Index g = 0; g < columns.size(); ++g) {
    const std::span<double> row = values.row(g);
    if (logged) std::ranges::transform(row, row.begin(), [](double value) { return std::exp2(value) - 1; });
    const double mean = stats::mean(row);
    const std::string& name = wanted[g];
    if (!std::isfinite(mean) || mean <= 0 || mean < options.min_expression) {
      (std::isfinite(mean) ? faint : incomplete).push_back(name);
      continue;
    }
    if (options.score_scale == Scale::log2) {
      std::ranges::transform(row, row.begin(), [](double value) { return std::log2(value + 1); });
    }
    kept.push_back(g);
    genes.names.push_back(name);
    genes.means.push_back(stats::mean(row));
  }
  monitor.dropped("genes with missing values", incomplete);
  monitor.dropped(fmt::format("genes with a mean expression below {}", options.min_expression), faint);
  genes.values = values.select_rows(kept);
  genes.units = compute::Tensor(kept.size(), rows.size());
  for (std::size_t g = 0; g < kept.size(); ++g) {
    compute::upload(as_row(stats::unit_vector(genes.values.row(g))).cast<float>().flat(),
                    genes.units.row_range(g, 1));
  }
  return genes;
}

/// The lower triangle of the members' correlations.
Matrix<float> correlate(compute::View units, const Indices& members) {
  constexpr std::size_t strip = 96;
  const compute::Tensor own(members.size(), units.cols);
  const compute::Tensor product(members.size(), members.size());
  compute::gather_rows(units, compute::IndexBuffer(members), own);
  for (std::size_t first = 0; first < members.size(); first += strip) {
    const std::size_t count = std::min(strip, members.size() - first);
    compute::multiply(own.row_range(first, count), compute::transposed(own.top(first + count)),
                      product.row_range(first, count).left(first + count));
  }
  return compute::download(product);
}

std::vector<double> connectivity(const Genes& genes, const Indices& members) {
  const Matrix<float> correlations = correlate(genes.units, members);
  const auto freedom = static_cast<double>(genes.values.cols() - 2);
  const double t = stats::t_critical(correlation_alpha, freedom);
  const double cutoff = t / std::sqrt(freedom + t * t);
  std::vector<double> sums(members.size());
  for (std::size_t j = 0; j < members.size(); ++j) {
    for (std::size_t k = 0; k < j; ++k) {
      const double r = std::abs(correlations(j, k));
      if (std::isnan(r) || r <= cutoff) continue;
      sums[j] += r;
      sums[k] += r;
    }
  }
  return sums;
}

std::vector<Activity::Member> score_set(const Genes& genes, const std::string& set, const Indices& members,
                                        std::span<double> scores) {
  const std::vector<double> sums = connectivity(genes, members);
  std::vector<Activity::Member> ranked;
  double squares = 0;
  for (const Index j : largest(sums, sums.size())) {
    const Index gene = members[j];
    const bool core = ranked.size() < members.size() / 2;
    ranked.push_back({set, genes.names[gene], sums[j], core});
    if (!core) continue;
    compute::add_scaled(genes.means[gene], genes.values.row(gene), scores);
    squares += genes.means[gene] * genes.means[gene];
  }
  for (double& score : scores) score /= squares;
  return ranked;
}

}  // namespace

Activity activity(const Table<double>& expression, const std::vector<GeneSet>& sets,
                  const ActivityOptions& options, Monitor& monitor) {
  if (expression.samples.size() < 3) {
    throw InputError(fmt::format("{}: correlations need at least 3 samples, found {}", expression.source,
                                 expression.samples.size()));
  }
  const Indices rows = order_by_name(expression.samples);
  const SetMembers matched = match_sets(expression.features, sets, expression.source, monitor);
  const Genes genes = usable_genes(expression, rows, matched, options, monitor);
  const NameIndex index(genes.names);
  Activity result{{{.samples = pick(expression.samples, rows)}}};
  Names& names = result.scores.features;
  std::vector<Indices> members;
  Names too_small;
  const NameIndex matched_sets(matched.names);
  for (const GeneSet& set : sets) {
    Activity::Coverage& coverage =
        result.coverage.emplace_back(Activity::Coverage{set.name, set.genes.size()});
    const Index s = matched_sets.find(set.name);
    if (s == absent) continue;
    Indices found = index.find(pick(expression.features, matched.positions[s]));
    std::erase(found, absent);
    coverage.matched = matched.positions[s].size();
    coverage.usable = found.size();
    coverage.core = found.size() / 2;
    (found.size() < 2 ? too_small : names).push_back(set.name);
    if (found.size() >= 2) members.push_back(std::move(found));
  }
  if (names.empty()) {
    throw InputError(expression.source + ": no gene set has two usable genes",
                     "see --min-expression and --input-scale");
  }
  monitor.dropped("gene sets with fewer than two usable genes", too_small);

  Matrix<double> scores(names.size(), rows.size());
  std::vector<std::vector<Activity::Member>> ranked(names.size());
  std::atomic<std::size_t> done = 0;
  parallel_for(names.size(), [&](std::size_t s) {
    ranked[s] = score_set(genes, names[s], members[s], scores.row(s));
    monitor.progress("scoring", static_cast<double>(++done) / static_cast<double>(names.size()));
  });
  for (const auto& of_set : ranked) result.members.insert(result.members.end(), of_set.begin(), of_set.end());
  result.scores.values = scores.transposed();
  return result;
}

}  // namespace oncoloom::cevae
