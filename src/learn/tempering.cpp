#include "oncoloom/learn/tempering.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/subset.hpp"

namespace oncoloom::learn {
namespace {

// Temperatures are shares of the median member's importance. Real data sets freeze between these two.
constexpr double hot = 0.028;
constexpr double cold = 0.007;
constexpr std::size_t replica_count = 8;
/// Swaps that cost more temperatures than this are too unlikely to consider.
constexpr double horizon = 8;
/// The search ends when the best set has been reached this often by way of the highest temperature.
constexpr std::size_t enough_arrivals = 15;
/// A tableau of this many cells fits the cache. With more features, swaps keep to the likeliest for a while.
constexpr std::size_t tableau_cells = 64000;
constexpr std::size_t cells_worth_a_thread = 8000;
constexpr std::size_t rounds_in_a_pool = 10;
constexpr double same_error = 1e-9;

/// Draws the feature at `position` afresh, from the Boltzmann distribution given the others.
void redraw(Subset& subset, std::size_t position, double temperature, Random& random) {
  const std::span<const Subset::Swap> swaps = subset.swaps(position, horizon * temperature);
  double least = 0;
  for (const Subset::Swap& swap : swaps) least = std::min(least, swap.rise);
  double total = std::exp(least / temperature);
  Index drawn = absent;
  for (const auto& [feature, rise] : swaps) {
    const double weight = std::exp((least - rise) / temperature);
    total += weight;
    if (random.uniform() * total < weight) drawn = feature;
  }
  if (drawn != absent) subset.put(position, drawn);
}

double median_importance(const Subset& subset) {
  std::vector<double> importances;
  for (std::size_t i = 0; i < subset.features().size(); ++i) importances.push_back(subset.importance(i));
  std::ranges::sort(importances);
  return importances[importances.size() / 2];
}

std::size_t pool_size_for(std::size_t size, std::size_t features) {
  return std::min(features, std::max(4 * size, std::min(tableau_cells / size, Gram::max_dense)));
}

/// Copies of the set at a ladder of temperatures, coldest first.
class Ladder {
 public:
  Ladder(const Gram& gram, const Indices& start)
      : gram_(gram), size_(start.size()), pool_size_(pool_size_for(size_, gram.features())), best_(start) {
    const Gram own(gram, start);
    const Subset subset(own, size_, all_indices(size_));
    least_ = subset.error();
    const double unit = median_importance(subset);
    for (std::size_t i = 0; i < replica_count; ++i) {
      temperatures_.push_back(unit * cold *
                              std::pow(hot / cold, static_cast<double>(i) / (replica_count - 1)));
    }
  }

  [[nodiscard]] bool is_over() const { return !(temperatures_[0] > 0) || arrivals_ >= enough_arrivals; }
  [[nodiscard]] const Indices& best() const { return best_; }

  /// Chooses the features that may enter: the replicas' own, and those nearest to entering.
  void choose_pool() {
    const bool takes_all = gram_.is_dense() && pool_size_ == gram_.features();
    if (takes_all && !replicas_.empty()) return;
    std::vector<Indices> sets(replica_count, best_);
    for (std::size_t i = 0; i < replicas_.size(); ++i) sets[i] = pick(pool_, replicas_[i].subset->features());
    pool_ = takes_all ? all_indices(pool_size_) : likeliest(sets);
    if (!takes_all) within_.emplace(gram_, pool_);
    replicas_.resize(replica_count);
    parallel_for(replica_count, [&](std::size_t i) {
      for (Index& member : sets[i]) member = std::ranges::lower_bound(pool_, member) - pool_.begin();
      replicas_[i].subset.reset();
      replicas_[i].subset = std::make_unique<Subset>(within_ ? *within_ : gram_, size_, sets[i]);
    });
  }

  /// Sweeps each replica, lets neighbours trade temperatures, and takes the coldest to its local best.
  void step(std::size_t sweeps, Random& random) {
    const std::uint64_t seed = random.next();
    const auto sweep = [&](std::size_t i) {
      Random own(seed + i);
      for (std::size_t draw = 0; draw < sweeps * size_; ++draw)
        redraw(*replicas_[i].subset, draw % size_, temperatures_[i], own);
    };
    // The hottest swap most, so they start first.
    parallel_for(
        replica_count, [&](std::size_t i) { sweep(replica_count - 1 - i); },
        size_ * pool_.size() < cells_worth_a_thread ? 1 : replica_count);
    replicas_.back().melted = true;
    for (std::size_t i = replica_count - 1; i-- > 0;) {
      const double excess = replicas_[i].subset->error() - replicas_[i + 1].subset->error();
      if (random.chance(std::exp(excess * (1 / temperatures_[i] - 1 / temperatures_[i + 1])))) {
        std::swap(replicas_[i], replicas_[i + 1]);
      }
    }
    Replica& coldest = replicas_.front();
    coldest.subset->exchange();
    const double margin = same_error * std::abs(least_);
    if (coldest.subset->error() < least_ - margin) {
      best_ = pick(pool_, coldest.subset->features());
      least_ = coldest.subset->error();
      arrivals_ = 0;
    }
    if (coldest.subset->error() <= least_ + margin && std::exchange(coldest.melted, false)) ++arrivals_;
  }

 private:
  struct Replica {
    std::unique_ptr<Subset> subset;
    bool melted = false;  ///< Whether it has been the hottest since it was last the best.
  };

  /// Ascending.
  [[nodiscard]] Indices likeliest(const std::vector<Indices>& sets) const {
    std::vector<double> merit(gram_.features(), -HUGE_VAL);
    const auto add_offers = [&](const Indices& set) {
      std::ranges::transform(offers_to(gram_, set), merit, merit.begin(),
                             [](const Offer& offer, double most) { return std::max(offer.merit, most); });
    };
    add_offers(best_);
    for (const Indices& set : sets) {
      if (gram_.is_dense() && set != best_) add_offers(set);  // otherwise too dear
      for (const Index member : set) merit[member] = HUGE_VAL;
    }
    const auto members = static_cast<std::size_t>(std::ranges::count(merit, HUGE_VAL));
    Indices features = largest(merit, std::max(pool_size_, members + size_));
    std::ranges::sort(features);
    return features;
  }

  const Gram& gram_;
  std::size_t size_;
  std::size_t pool_size_;
  Indices best_;
  double least_ = 0;
  std::size_t arrivals_ = 0;
  std::vector<double> temperatures_;
  Indices pool_;
  std::optional<Gram> within_;
  std::vector<Replica> replicas_;  ///< Their features are positions in the pool.
};

}  // namespace

Selected temper(const Gram& gram, const Indices& start, std::size_t rounds, Random& random,
                Monitor& monitor) {
  const std::size_t size = start.size();
  // A sweep's cost grows steeply with the size, so larger sets get fewer, and then fewer rounds.
  const std::size_t steps = std::clamp<std::size_t>(600 / size, 1, 10);
  const std::size_t sweeps = std::clamp<std::size_t>(300 / size, 1, 3);
  if (size > 300) rounds = 1 + rounds * 300 / size * 300 / size;
  Ladder ladder(gram, start);
  for (std::size_t step = 0; step < rounds * steps && !ladder.is_over(); ++step) {
    monitor.progress("refining", static_cast<double>(step) / static_cast<double>(rounds * steps));
    if (step % (rounds_in_a_pool * steps) == 0) ladder.choose_pool();
    ladder.step(sweeps, random);
  }
  return exchange(gram, ladder.best());
}

double tempering_bytes(std::size_t size, std::size_t samples, std::size_t features) {
  const auto pool = static_cast<double>(pool_size_for(size, features));
  const auto depth = static_cast<double>(std::min(2 * samples, features));
  return 16 * pool * (pool + (replica_count + 1) * static_cast<double>(size) + 1.5 * depth) +
         64 * static_cast<double>(features);
}

}  // namespace oncoloom::learn
