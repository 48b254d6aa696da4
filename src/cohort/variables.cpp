#include "cohort/variables.hpp"

#include <algorithm>
#include <numeric>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/numbering.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/stats/centring.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {
namespace {

/// NaN if either is constant.
double correlation(double product, double squares, double other_squares) {
  return squares > 0 && other_squares > 0
             ? std::clamp(product / std::sqrt(squares * other_squares), -1.0, 1.0)
             : not_available;
}

}  // namespace

Variables::Variables(const FeatureTable& table, const Indices& rows, Correlation method, Monitor& monitor)
    : table_(table),
      rows_(rows),
      method_(method),
      features_(order_by_name(table.features)),
      centred_(size(), (rows.size() + 7) / 8 * 8),
      unknown_(size(), rows.size()),
      variables_(size()) {
  const Indices places = places_in(features_);
  table.for_each(rows, monitor, [&](Index feature, std::span<double> all) {
    const Index i = places[feature];
    Variable& variable = variables_[i];
    variable.missing = indices_where(all.size(), [&](Index s) { return std::isnan(all[s]); });
    for (const Index s : variable.missing) unknown_.set(i, s);
    const std::span<double> values = keep_present(all);
    if (method == Correlation::spearman) std::ranges::copy(stats::rank(values).values, values.begin());
    variable.squares = stats::centre(values).squares;
    for (std::size_t s = 0, next = 0; s < all.size(); ++s)
      centred_(i, s) = unknown_(i, s) ? 0 : values[next++];
  });
}

std::size_t Variables::most_missing() const {
  std::size_t most = 0;
  for (const Variable& variable : variables_) most = std::max(most, variable.missing.size());
  return most;
}

void Variables::prepare_to_rank_again() {
  require_memory(static_cast<double>(centred_.size() * 2 * sizeof(Index)), "ranking around missing values");
  parallel_for(size(), [&](std::size_t i) {
    Variable& variable = variables_[i];
    const auto values = centred_.row(i).first(rows_.size());
    variable.levels.resize(values.size());
    double last = not_available;
    for (const Index s : stats::rank(values).order) {
      if (unknown_(i, s)) continue;
      if (values[s] != std::exchange(last, values[s])) variable.sizes.push_back(0);
      variable.levels[s] = static_cast<Index>(variable.sizes.size() - 1);
      ++variable.sizes.back();
    }
    for (const Index s : variable.missing) variable.levels[s] = static_cast<Index>(variable.sizes.size());
  });
}

void Variables::multiply(std::size_t first, std::size_t last, const Variables& other, std::size_t from,
                         std::vector<double>& out) const {
  const std::size_t length = centred_.cols();
  out.resize((last - first) * (other.size() - from));
  compute::dot_rows(centred_.flat().subspan(first * length, (last - first) * length),
                    other.centred_.flat().subspan(from * length), length, out);
}

Variables::Sums Variables::sums_beside(std::size_t i, const Variable& partner, double count) const {
  Sums sums{0, variables_[i].squares};
  for (const Index s : partner.missing) {
    sums.values -= centred_(i, s);
    sums.squares -= centred_(i, s) * centred_(i, s);
  }
  sums.squares -= sums.values * sums.values / count;
  return sums;
}

double Variables::rank_beside(std::size_t i, const Variable& partner, double count,
                              std::span<double> ranks) const {
  const Variable& own = variables_[i];
  std::ranges::transform(own.sizes, ranks.begin(), [](Index size) { return static_cast<int>(size); });
  for (const Index s : partner.missing) --ranks[own.levels[s]];
  double below = -count / 2;
  double squares = 0;
  for (double& rank : ranks.first(own.sizes.size())) {
    const double size = rank;
    rank = below + size / 2;
    squares += size * rank * rank;
    below += size;
  }
  ranks[own.sizes.size()] = 0;
  return squares;
}

double Variables::pearson_afresh(std::size_t i, const Variables& other, std::size_t j) const {
  const Indices both =
      indices_where(rows_.size(), [&](Index s) { return !unknown_(i, s) && !other.unknown_(j, s); });
  std::vector<double> x = table_.values(features_[i], pick(rows_, both));
  std::vector<double> y = other.table_.values(other.features_[j], pick(other.rows_, both));
  const double x_squares = stats::centre(x).squares;
  const double y_squares = stats::centre(y).squares;
  return correlation(std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0), x_squares, y_squares);
}

Edge Variables::edge(std::size_t i, const Variables& other, std::size_t j, double product,
                     std::vector<double>& scratch) const {
  const Variable& x = variables_[i];
  const Variable& y = other.variables_[j];
  const std::size_t lacked_by_both = x.missing.empty() || y.missing.empty()
                                         ? 0
                                         : compute::count_shared(unknown_.row(i), other.unknown_.row(j));
  const std::size_t lacked = x.missing.size() + y.missing.size() - lacked_by_both;
  Edge edge{features_[i], other.features_[j], static_cast<Index>(rows_.size() - lacked)};
  if (lacked == lacked_by_both || x.squares == 0 || y.squares == 0) {
    edge.r = correlation(product, x.squares, y.squares);
  } else if (method_ == Correlation::spearman) {
    scratch.resize(2 * rows_.size() + 2);
    const std::span<double> of_x = std::span(scratch).first(rows_.size() + 1);
    const std::span<double> of_y = std::span(scratch).subspan(of_x.size());
    const double x_squares = rank_beside(i, y, edge.n, of_x);
    const double y_squares = other.rank_beside(j, x, edge.n, of_y);
    product = std::transform_reduce(x.levels.begin(), x.levels.end(), y.levels.begin(), 0.0, std::plus(),
                                    [&](Index a, Index b) { return of_x[a] * of_y[b]; });
    edge.r = correlation(product, x_squares, y_squares);
  } else if (edge.n > 1) {
    const Sums of_x = sums_beside(i, y, edge.n);
    const Sums of_y = other.sums_beside(j, x, edge.n);
    // Where the samples left out held nearly all the spread, subtracting them has left few digits.
    const bool is_precise = of_x.squares > 1e-4 * x.squares && of_y.squares > 1e-4 * y.squares;
    edge.r = is_precise
                 ? correlation(product - of_x.values * of_y.values / edge.n, of_x.squares, of_y.squares)
                 : pearson_afresh(i, other, j);
  }
  return edge;
}

}  // namespace oncoloom::cohort
