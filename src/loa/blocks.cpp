#include "loa/blocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "loa/linkage.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"

// Scores are log posterior odds, up to a constant: half a chi-square, plus a log prior.
namespace oncoloom::loa {
namespace {

constexpr double min_carriers = 10;  ///< Of a block's centre, in both halves.
constexpr Index min_active = 5;      ///< In training.
constexpr std::array covering_cuts{0.8, 0.6};
constexpr std::size_t max_anchors = 64;  ///< A pair has one of this many best blocks.
constexpr double pair_penalty = 4;
constexpr double min_pair_gain = 3;  ///< In evidence, over the better of its blocks.
constexpr std::size_t max_refined = 6;
constexpr double max_overlap = 0.7;  ///< Of two candidates' active samples.
constexpr double loosest_link = 0.5;
constexpr int max_turns = 5;  ///< At refining one block of a pair, given the other.
constexpr std::size_t max_centres = 48;
constexpr std::array refining_cuts{0.95, 0.9, 0.85, 0.8, 0.75, 0.7, 0.65, 0.6, 0.55};
/// Of the best-supported variant's.
constexpr double min_support = 0.5;
constexpr std::size_t max_modules = 3;
constexpr double max_gap = 3;  ///< A module that scores this far below the best is not worth a test.
constexpr double no_evidence = -1000;
/// Variants of similar frequency are compared in pairs, so the time grows with the square of their number.
constexpr std::size_t max_linked = 250000;

struct Block {
  Index centre = 0;
  Indices rows;
  Active active;  ///< In the training half.

  /// Any variant is as likely as another to matter, so a block's prior grows with its size.
  [[nodiscard]] double log_prior() const { return std::log(static_cast<double>(rows.size())); }
};

double pair_log_prior(const Block& a, const Block& b) {
  return (a.log_prior() + b.log_prior()) / 2 - pair_penalty;
}

struct Candidate {
  double score = 0;
  Index first = 0;
  Index second = 0;  ///< The same block again, unless this is a pair.
};

struct Refined {
  double score = 0;
  Indices first;
  Indices second;
  Active active;
};

Active in_both(Active a, const Active& b) {
  std::ranges::transform(a, b, a.begin(), std::bit_and());
  return a;
}

/// Adds `active` to `taken`, unless it is much like one that is there.
bool take_if_new(Active active, std::vector<Active>& taken) {
  for (const Active& other : taken) {
    const double shared = compute::count_shared(active, other);
    if (shared >= max_overlap * (compute::count_ones(active) + compute::count_ones(other) - shared))
      return false;
  }
  taken.push_back(std::move(active));
  return true;
}

class Search {
 public:
  Search(const GeneData& gene, const Half& training, Monitor& monitor)
      : bits_(gene.read.bits), training_(training), linkage_(gene, training, min_carriers * loosest_link) {
    if (linkage_.rows().size() > max_linked) {
      throw InputError(
          fmt::format("{} has {} variants with {} or more carriers, and blocks compares at most {}",
                      gene.name, linkage_.rows().size(), min_carriers * loosest_link, max_linked),
          "give --min-freq or --region, or leave blocks out of --approaches");
    }
    cover(monitor);
  }

  /// The best candidates that differ in who is active.
  std::vector<Candidate> shortlist() {
    std::vector<Candidate> best;
    std::vector<Active> taken;
    for (const Candidate& candidate : rank()) {
      if (best.size() == max_refined) break;
      if (take_if_new(in_both(blocks_[candidate.first].active, blocks_[candidate.second].active), taken)) {
        best.push_back(candidate);
      }
    }
    return best;
  }

  /// Nothing if a pair turns out little better than one of its blocks.
  std::optional<Refined> refine(const Candidate& candidate) {
    if (candidate.first == candidate.second) {
      const Block block = refine(blocks_[candidate.first], nullptr);
      return Refined{evidence(block.active, block.active) + block.log_prior(), block.rows, {}, block.active};
    }
    Block first = blocks_[candidate.first];
    Block second = blocks_[candidate.second];
    for (int turn = 0; turn < max_turns; ++turn, std::swap(first, second)) {
      Block better = refine(first, &second);
      if (turn > 0 && better.rows == first.rows) break;
      first = std::move(better);
    }
    const double together = evidence(first.active, second.active);
    const double alone =
        std::max(evidence(first.active, first.active), evidence(second.active, second.active));
    if (together < alone + min_pair_gain) return std::nullopt;
    if (second.rows < first.rows) std::swap(first, second);
    return Refined{together + pair_log_prior(first, second), first.rows, second.rows,
                   in_both(first.active, second.active)};
  }

 private:
  [[nodiscard]] Block block_of(Index centre, std::span<const Index> rows) const {
    Block block{centre, {rows.begin(), rows.end()}, training_.majority(bits_, rows)};
    std::ranges::sort(block.rows);
    return block;
  }

  /// That the samples in both sets are more often cases than the rest of their strata.
  double evidence(std::span<const Word> a, std::span<const Word> b) {
    training_.tabulate(a, b, tables_);
    const Association counts = count_active(tables_);
    if (counts.active_cases + counts.active_controls < min_active) return no_evidence;
    const auto [excess, variance] = stats::excess_cases(tables_);
    return excess > 0 ? excess * excess / variance / 2 : no_evidence;
  }

  /// At each cut, any variant that is in no block yet becomes the centre of one.
  void cover(Monitor& monitor) {
    std::vector<std::vector<bool>> covered(covering_cuts.size(), std::vector<bool>(bits_.rows()));
    for (const Index centre : linkage_.rows()) {
      if (linkage_.carriers(centre) < min_carriers) break;
      const Indices open =
          indices_where(covered.size(), [&](Index level) { return !covered[level][centre]; });
      if (open.empty()) continue;
      if (blocks_.size() % 64 == 63) monitor.progress(genes_task, 0);  // only so that it can be cancelled
      const Neighbours neighbours = linkage_.around(centre, covering_cuts[open.back()]);
      std::size_t last_size = 0;
      for (const Index level : open) {
        const std::span<const Index> rows = neighbours.within(covering_cuts[level]);
        for (const Index row : rows) covered[level][row] = true;
        if (std::exchange(last_size, rows.size()) != rows.size()) blocks_.push_back(block_of(centre, rows));
      }
    }
  }

  /// Every block, and the pairs that do better than either of their blocks; the best first.
  std::vector<Candidate> rank() {
    std::vector<Candidate> candidates;
    std::vector<double> alone;
    for (Index b = 0; b < blocks_.size(); ++b) {
      alone.push_back(evidence(blocks_[b].active, blocks_[b].active));
      candidates.push_back({alone[b] + blocks_[b].log_prior(), b, b});
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
    for (std::size_t later = 1; later < blocks_.size(); ++later) {
      for (std::size_t anchor = 0; anchor < std::min(later, max_anchors); ++anchor) {
        const Index a = candidates[anchor].first;
        const Index b = candidates[later].first;
        const double together = evidence(blocks_[a].active, blocks_[b].active);
        if (together > std::max(alone[a], alone[b]) + min_pair_gain / 2) {
          candidates.push_back({together + pair_log_prior(blocks_[a], blocks_[b]), a, b});
        }
      }
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
    return candidates;
  }

  /// Neither a block's centre nor how tightly it is linked is known. Each choice of the two is weighed by its
  /// evidence, and the block is the variants that enough of that weight supports.
  Block refine(const Block& block, const Block* partner) {
    const Indices near = linkage_.around(block.centre, loosest_link).rows;
    const std::size_t centres = std::min(near.size(), max_centres);
    std::vector<Neighbours> around;
    std::vector<double> scores;
    Indices tried;
    for (std::size_t i = 0; i < centres; ++i) {
      tried.push_back(near[i * near.size() / centres]);
      around.push_back(linkage_.around(tried.back(), refining_cuts.back()));
      std::size_t last_size = 0;
      double score = 0;
      for (const double cut : refining_cuts) {
        const std::span<const Index> rows = around.back().within(cut);
        if (std::exchange(last_size, rows.size()) != rows.size()) {
          const Active active = training_.majority(bits_, rows);
          score = evidence(active, partner != nullptr ? partner->active : active);
        }
        scores.push_back(score);
      }
    }
    const auto best = std::ranges::max_element(scores);
    const Index centre = tried[(best - scores.begin()) / refining_cuts.size()];
    std::vector<double> support(bits_.rows());
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const double weight = std::exp(scores[i] - *best);
      for (const Index row :
           around[i / refining_cuts.size()].within(refining_cuts[i % refining_cuts.size()])) {
        support[row] += weight;
      }
    }
    const double needed = min_support * std::ranges::max(support);
    return block_of(centre, indices_where(support.size(), [&](Index row) {
                      return support[row] >= needed &&
                             (partner == nullptr || !std::ranges::binary_search(partner->rows, row));
                    }));
  }

  const BitMatrix& bits_;
  const Half& training_;
  Linkage linkage_;
  std::vector<Block> blocks_;
  Tables tables_;
};

}  // namespace

std::vector<Members> find_blocks(const GeneData& gene, const Half& training, Monitor& monitor) {
  Search search(gene, training, monitor);
  std::vector<Refined> refined;
  for (const Candidate& candidate : search.shortlist()) {
    if (auto result = search.refine(candidate)) refined.push_back(std::move(*result));
  }
  std::ranges::stable_sort(refined, std::greater(), &Refined::score);
  std::vector<Members> best;
  std::vector<Active> taken;
  for (Refined& module : refined) {
    if (best.size() == max_modules || module.score < refined.front().score - max_gap) break;
    if (take_if_new(std::move(module.active), taken))
      best.push_back({std::move(module.first), std::move(module.second)});
  }
  return best;
}

}  // namespace oncoloom::loa
