#include <atomic>
#include <optional>

#include "cohort/pairing.hpp"
#include "cohort/variables.hpp"
#include "oncoloom/cohort/ranking.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {
namespace {

/// Among fewer samples, chance often gives a perfect correlation, whose t is infinite.
constexpr std::size_t min_samples = 10;

bool is_test(const Edge& edge) { return edge.n >= min_samples && !std::isnan(edge.r); }

/// Which pairs can matter to the edges that pass the filters. If k of m pairs have a p no larger than any
/// such edge's can be, no such edge's q is above that p times m / k, and a larger p cannot lower it.
class Relevance {
 public:
  struct Bounds {
    double max_p = 1;
    double min_r = 0;  ///< Below this, p is above max_p and need not be computed.
  };

  Relevance(const CorrelateOptions& options, std::size_t pairs, std::size_t fewest_samples,
            std::size_t samples)
      : max_q_(options.max_q),
        passing_p_(stats::correlation_p(options.min_r, fewest_samples)),
        pairs_(static_cast<double>(pairs)),
        samples_(samples) {}

  /// They narrow as more edges are seen, and the result is the same however far they have.
  [[nodiscard]] Bounds bounds() const {
    Bounds now{1.001 * std::min(max_q_, passing_p_ * pairs_ /
                                            static_cast<double>(std::max<std::size_t>(1, passed_)))};
    for (double step = 0.5; step > 1e-4; step /= 2) {
      if (stats::correlation_p(now.min_r + step, samples_) > now.max_p) now.min_r += step;
    }
    return now;
  }

  void see(const std::vector<Edge>& edges) {
    passed_ += static_cast<std::size_t>(
        std::ranges::count_if(edges, [&](const Edge& edge) { return edge.p <= passing_p_; }));
  }

 private:
  double max_q_;
  double passing_p_;
  double pairs_;
  std::size_t samples_;
  std::atomic<std::size_t> passed_ = 0;
};

}  // namespace

Correlations correlate(const FeatureTable& table, const FeatureTable* other, const CorrelateOptions& options,
                       Monitor& monitor) {
  std::vector<const Labels*> tables{&table};
  if (other != nullptr) tables.push_back(other);
  const Join join = join_samples(tables, monitor);
  const std::size_t samples = join.samples.size();
  if (samples < 3) {
    throw InputError(fmt::format("{}: a correlation needs three samples, but there are only {}: {}",
                                 table.source, samples, preview(join.samples)));
  }
  const Pairing<Edge> pairing(table.features.size(), tables.back()->features.size(), other == nullptr,
                              !options.filters(), "keep fewer with --min-r or --feature-list");

  Variables left(table, join.rows[0], options.method, monitor);
  std::optional<Variables> own_right;
  Variables& right =
      other == nullptr ? left : own_right.emplace(*other, join.rows[1], options.method, monitor);
  const std::size_t most_missing = std::min(samples, left.most_missing() + right.most_missing());
  if (most_missing > 0 && options.method == Correlation::spearman) {
    left.prepare_to_rank_again();
    if (other != nullptr) right.prepare_to_rank_again();
  }
  Relevance relevance(options, pairing.size(), std::max(min_samples, samples - most_missing), samples);

  std::atomic<std::size_t> tests = 0;
  std::vector<Edge> edges = pairing.run(monitor, [&](std::size_t first, std::size_t last, auto& own) {
    const std::size_t from = pairing.first_partner(first);
    std::vector<double> products;
    std::vector<double> scratch;
    left.multiply(first, last, right, from, products);
    const Relevance::Bounds relevant = relevance.bounds();
    std::size_t own_tests = 0;
    for (std::size_t i = first; i < last; ++i) {
      for (std::size_t j = pairing.first_partner(i); j < right.size(); ++j) {
        Edge edge = left.edge(i, right, j, products[(j - from) * (last - first) + (i - first)], scratch);
        own_tests += is_test(edge) ? 1 : 0;
        if (options.filters() && (!is_test(edge) || std::abs(edge.r) < relevant.min_r)) continue;
        edge.p = stats::correlation_p(edge.r, edge.n);
        if (!options.filters() || edge.p <= relevant.max_p) own.push_back(edge);
      }
    }
    tests += own_tests;
    relevance.see(own);
  });
  if (options.filters()) {
    std::erase_if(edges, [bounds = relevance.bounds()](const Edge& edge) { return edge.p > bounds.max_p; });
  }
  adjust_and_rank(
      std::span(edges), [](const Edge& edge) { return is_test(edge); },
      options.filters() ? tests - edges.size() : 0);
  if (options.filters()) {
    std::erase_if(
        edges, [&](const Edge& edge) { return edge.q > options.max_q || std::abs(edge.r) < options.min_r; });
  }
  return {std::move(edges), tests};
}

}  // namespace oncoloom::cohort
