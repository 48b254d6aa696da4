#include "oncoloom/learn/neighbours.hpp"

#include <limits>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::learn {
namespace {

struct Candidate {
  double distance;
  Index point;
};

/// Drops the candidates beyond the k-th, but not its ties, and returns its distance.
double keep_nearest(std::vector<Candidate>& candidates, std::size_t k) {
  const auto last = candidates.begin() + static_cast<std::ptrdiff_t>(k - 1);
  std::ranges::nth_element(candidates, last, {}, &Candidate::distance);
  const double limit = last->distance;
  std::erase_if(candidates, [&](const Candidate& one) { return one.distance > limit; });
  return limit;
}

class Voters {
 public:
  Voters(const BitMatrix& points, const BitMatrix& labels, Metric metric, std::size_t k)
      : by_feature_(points.transposed()), labels_(labels), metric_(metric), k_(std::min(k, points.rows())) {
    for (std::size_t i = 0; i < points.rows(); ++i) sizes_.push_back(compute::count_ones(points.row(i)));
  }

  void vote(std::span<const Word> query, std::span<float> shares) const {
    std::vector<Candidate> nearest = candidates(query);
    const double limit = keep_nearest(nearest, k_);
    Indices nearer(labels_.words().cols() * word_bits);
    Indices tied(nearer.size());
    auto places = static_cast<double>(k_);
    double ties = 0;
    for (const auto& [distance, point] : nearest) {
      compute::add_bits(labels_.row(point), distance < limit ? nearer : tied);
      distance < limit ? --places : ++ties;
    }
    for (std::size_t j = 0; j < shares.size(); ++j) {
      shares[j] = static_cast<float>((nearer[j] + tied[j] * places / ties) / static_cast<double>(k_));
    }
  }

 private:
  /// The k nearest points with their ties, and some others.
  [[nodiscard]] std::vector<Candidate> candidates(std::span<const Word> query) const {
    // Queries are sparse, so it is quicker to add up the carriers of their ones than to visit every point's.
    Indices shared(by_feature_.words().cols() * word_bits);
    for_each_one(query, [&](Index feature) { compute::add_bits(by_feature_.row(feature), shared); });
    const Index size = compute::count_ones(query);
    const bool is_jaccard = metric_ == Metric::jaccard;
    std::vector<Candidate> found;
    std::size_t room = 4 * k_;
    double bound = std::numeric_limits<double>::infinity();
    for (Index i = 0; i < sizes_.size(); ++i) {
      const Index either = size + sizes_[i] - shared[i];
      const double differing = either - shared[i];
      const double whole = is_jaccard ? std::max<Index>(1, either) : 1;
      if (differing > bound * whole) [[likely]]
        continue;
      found.push_back({differing / whole, i});
      if (found.size() < room) continue;
      bound = keep_nearest(found, k_) * (1 + 1e-12);  // the product above must not round a tie away
      room = std::max(room, 2 * found.size());
    }
    return found;
  }

  BitMatrix by_feature_;
  const BitMatrix& labels_;
  Metric metric_;
  std::size_t k_;
  Indices sizes_;
};

}  // namespace

Matrix<float> neighbour_votes(const BitMatrix& points, const BitMatrix& labels, const BitMatrix& queries,
                              Metric metric, std::size_t k) {
  // The sparsest queries tie with the most points, and are also the ones that repeat.
  const auto precedes = [&](Index a, Index b) {
    return std::ranges::lexicographical_compare(queries.row(a), queries.row(b));
  };
  Indices order = all_indices(queries.rows());
  std::ranges::sort(order, precedes);
  Indices starts =
      indices_where(order.size(), [&](Index i) { return i == 0 || precedes(order[i - 1], order[i]); });
  starts.push_back(static_cast<Index>(order.size()));

  const Voters voters(points, labels, metric, k);
  Matrix<float> votes(queries.rows(), labels.cols());
  parallel_for(starts.size() - 1, [&](std::size_t run) {
    const Index query = order[starts[run]];
    voters.vote(queries.row(query), votes.row(query));
    for (std::size_t i = starts[run] + 1; i < starts[run + 1]; ++i) {
      std::ranges::copy(votes.row(query), votes.row(order[i]).begin());
    }
  });
  return votes;
}

}  // namespace oncoloom::learn
