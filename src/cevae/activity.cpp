#include "oncoloom/cevae/activity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/compute/regression.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

constexpr double correlation_alpha = 0.001;
constexpr double highest_logged = 30;

/// The columns of the expression that some set has.
struct Genes {
  Indices columns;            ///< Ascending.
  std::vector<double> means;  ///< On the scale of the score; not positive for a gene that is not usable.
  compute::Tensor units;      ///< Genes x samples, centred and of length one.
};

bool is_logged(const Table<double>& expression, Scale scale, Monitor& monitor) {
  require_not_negative(
      expression,
      "the score needs counts, TPM or the like, or log2(x + 1) of them; not z-scores or log ratios");
  if (scale == Scale::log2) {
    require_values(
        expression, [](double value) { return value < 1000; }, "a log2(x + 1)", "see --input-scale");
  }
  if (scale != Scale::automatic) return scale == Scale::log2;
  const bool logged =
      std::ranges::none_of(expression.values.flat(), [](double value) { return value >= highest_logged; });
  monitor.note(fmt::format("{}: taken as {}, from its largest value; --input-scale overrides that",
                           expression.source, logged ? "log2(x + 1)" : "not logged"));
  return logged;
}

/// Puts one gene's values on the scale of the score, and returns their mean there: NaN if one is missing, and
/// zero if the gene is too faint.
double rescale(std::span<double> values, bool logged, const ActivityOptions& options) {
  std::vector<double> linear(values.begin(), values.end());
  if (logged)
    std::ranges::transform(values, linear.begin(), [](double value) { return std::exp2(value) - 1; });
  const double mean = stats::mean(linear);
  if (std::isnan(mean)) return mean;
  if (mean < options.min_expression) return 0;
  if (options.score_scale != Scale::log2) {
    std::ranges::copy(linear, values.begin());
  } else if (!logged) {
    std::ranges::transform(linear, values.begin(), [](double value) { return std::log2(value + 1); });
  }
  return stats::mean(values);
}

/// Also leaves those columns of `expression` on the scale of the score.
Genes prepare_genes(Table<double>& expression, const Indices& rows, const SetMembers& sets,
                    const ActivityOptions& options, Monitor& monitor) {
  std::vector<bool> wanted(expression.features.size());
  for (const Indices& own : sets.positions) {
    for (const Index column : own) wanted[column] = true;
  }
  const bool logged = is_logged(expression, options.input_scale, monitor);
  Genes genes{indices_where(wanted.size(), [&](Index column) { return wanted[column]; })};
  genes.means.resize(genes.columns.size());
  genes.units = compute::Tensor(genes.columns.size(), rows.size());
  parallel_blocks(genes.columns.size(), 32, [&](std::size_t first, std::size_t count) {
    const auto columns = std::span(genes.columns).subspan(first, count);
    Matrix<double> block = expression.values.select(rows, columns).transposed();
    for (std::size_t g = 0; g < count; ++g) {
      genes.means[first + g] = rescale(block.row(g), logged, options);
      if (!(genes.means[first + g] > 0) || stats::is_constant(block.row(g))) continue;
      compute::upload(as_row(stats::unit_vector(block.row(g))).cast<float>().flat(),
                      genes.units.row_range(first + g, 1));
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t g = 0; g < count; ++g) expression.values(rows[i], columns[g]) = block(g, i);
    }
  });
  const auto report = [&](const std::string& what, auto holds) {
    const Indices which = indices_where(genes.means.size(), [&](Index g) { return holds(genes.means[g]); });
    monitor.dropped(what, distinct(pick(expression.features, pick(genes.columns, which))));
  };
  report("genes with missing values", [](double mean) { return std::isnan(mean); });
  report(fmt::format("genes with a mean expression below {}", options.min_expression),
         [](double mean) { return mean == 0; });
  return genes;
}

/// Each member's sum of the |correlations| with the others that pass `cutoff`.
std::vector<double> connectivity(compute::View units, const Indices& members, double cutoff) {
  constexpr std::size_t strip = 96;
  const compute::Tensor own(members.size(), units.cols);
  const compute::Tensor product(std::min(strip, members.size()), members.size());
  compute::gather_rows(units, compute::IndexBuffer(members), own);
  std::vector<double> sums(members.size());
  for (std::size_t first = 0; first < members.size(); first += strip) {
    const compute::View part = product.top(std::min(strip, members.size() - first));
    compute::multiply(own.row_range(first, part.rows), compute::transposed(own.top(first + part.rows)),
                      part.left(first + part.rows));
    const Matrix<float> correlations = compute::download(part.left(first + part.rows));
    for (std::size_t j = first; j < first + part.rows; ++j) {
      for (std::size_t k = 0; k < j; ++k) {
        const double r = std::abs(correlations(j - first, k));
        sums[j] += r > cutoff ? r : 0;
        sums[k] += r > cutoff ? r : 0;
      }
    }
  }
  return sums;
}

/// Each set's members, which come in name order, with the best connected first.
std::vector<std::vector<Activity::Member>> rank_members(compute::View units, const std::vector<Indices>& sets,
                                                        Monitor& monitor) {
  const auto freedom = static_cast<double>(units.cols - 2);
  const double t = stats::t_critical(correlation_alpha, freedom);
  const double cutoff = t / std::sqrt(freedom + t * t);
  std::vector<std::vector<Activity::Member>> ranked(sets.size());
  std::atomic<std::size_t> done = 0;
  const auto work = [&](std::size_t s) {
    const std::vector<double> sums = connectivity(units, sets[s], cutoff);
    ranked[s].reserve(sums.size());
    for (const Index j : largest(sums, sums.size())) {
      ranked[s].push_back({sets[s][j], sums[j], ranked[s].size() < sums.size() / 2});
    }
    monitor.progress("scoring", static_cast<double>(++done) / static_cast<double>(sets.size()));
  };
  const std::size_t largest_set = std::ranges::max(sets, {}, &Indices::size).size();
  parallel_for(sets.size(), work,
               fit_in_memory(static_cast<double>(sizeof(float) * largest_set * units.cols), "a gene set"));
  return ranked;
}

/// Sets x genes: a score is the sum of these times a sample's values.
compute::SparseMatrix slope_weights(const std::vector<std::vector<Activity::Member>>& sets,
                                    const std::vector<double>& means) {
  compute::SparseMatrix weights;
  for (const auto& members : sets) {
    std::vector<double> core;
    for (std::size_t j = 0; members[j].core; ++j) core.push_back(means[members[j].gene]);
    const double unit = stats::magnitude(core);
    double squares = 0;
    for (const double mean : core) squares += (mean / unit) * (mean / unit);
    for (std::size_t j = 0; j < core.size(); ++j)
      weights.add(members[j].gene, core[j] / unit / squares / unit);
    weights.end_row();
  }
  return weights;
}

/// rows x sets.
Matrix<double> score(const Matrix<double>& values, const Indices& rows, const Indices& columns,
                     const compute::SparseMatrix& weights) {
  Matrix<double> scores(rows.size(), weights.rows());
  parallel_blocks(rows.size(), compute::abreast, [&](std::size_t first, std::size_t count) {
    Indices some(compute::abreast, rows[first]);
    std::copy_n(&rows[first], count, some.begin());
    Matrix<double> block(weights.rows(), some.size());
    compute::multiply_rows(weights, all_indices(block.rows()), values.select(some, columns).transposed(),
                           block);
    std::copy_n(block.transposed().data(), count * scores.cols(), scores.row(first).data());
  });
  return scores;
}

/// Counts each set's genes in `result`, and names the sets that can be scored. Returns their usable genes.
std::vector<Indices> usable_members(const std::vector<GeneSet>& sets, const SetMembers& matched,
                                    const Genes& genes, Activity& result, Monitor& monitor) {
  Indices gene_of(genes.columns.back() + 1);
  for (Index g = 0; g < genes.columns.size(); ++g) gene_of[genes.columns[g]] = g;
  const NameIndex matched_sets(matched.names);
  std::vector<Indices> members;
  Names too_small;
  for (const GeneSet& set : sets) {
    Activity::Coverage& coverage =
        result.coverage.emplace_back(Activity::Coverage{set.name, set.genes.size()});
    const Index s = matched_sets.find(set.name);
    if (s == absent) continue;
    Indices found = pick(gene_of, matched.positions[s]);
    coverage.matched = found.size();
    std::erase_if(found, [&](Index g) { return !(genes.means[g] > 0); });
    coverage.usable = found.size();
    coverage.core = found.size() / 2;
    (found.size() < 2 ? too_small : result.scores.features).push_back(set.name);
    if (found.size() >= 2) members.push_back(std::move(found));
  }
  if (!members.empty()) monitor.dropped("gene sets with fewer than two usable genes", too_small);
  return members;
}

}  // namespace

Activity activity(Table<double> expression, const std::vector<GeneSet>& sets, const ActivityOptions& options,
                  Monitor& monitor) {
  if (expression.samples.size() < 3) {
    throw InputError(fmt::format("{}: correlations need at least 3 samples, found {}", expression.source,
                                 expression.samples.size()));
  }
  const Indices rows = order_by_name(expression.samples);
  const SetMembers matched = match_sets(expression.features, sets, expression.source, monitor);
  require_memory(static_cast<double>(sizeof(double) * rows.size() * matched.names.size()),
                 "the table of scores");
  Genes genes = prepare_genes(expression, rows, matched, options, monitor);
  Activity result{{{.samples = pick(expression.samples, rows)}}, pick(expression.features, genes.columns)};
  const std::vector<Indices> members = usable_members(sets, matched, genes, result, monitor);
  if (members.empty()) {
    throw InputError(expression.source + ": no gene set has two usable genes",
                     "see --min-expression and --input-scale");
  }
  result.members = rank_members(genes.units, members, monitor);
  genes.units = {};  // makes room for the scores
  result.scores.values =
      score(expression.values, rows, genes.columns, slope_weights(result.members, genes.means));
  return result;
}

}  // namespace oncoloom::cevae
