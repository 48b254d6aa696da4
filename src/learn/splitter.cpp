#include "learn/splitter.hpp"

#include <algorithm>
#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <numeric>

#include "oncoloom/core/parallel.hpp"

namespace oncoloom::learn {
namespace {

constexpr std::size_t bin_count = 256;

/// Continuous features as bytes, so that a node's cases are sorted by counting.
struct Bins {
  Matrix<std::uint8_t> codes;  ///< Features x rows.
  Matrix<float> edges;         ///< Features x bins: the most that each bin holds.

  Bins(const Matrix<float>& x) : codes(x.cols(), x.rows()), edges(x.cols(), bin_count) {
    constexpr std::size_t strip = 16;  // a cache line of each row
    const Indices rows = all_indices(x.rows());
    const Indices cols = all_indices(x.cols());
    parallel_for((x.cols() + strip - 1) / strip, [&](std::size_t s) {
      const auto some = std::span(cols).subspan(s * strip, std::min(strip, x.cols() - s * strip));
      const Matrix<float> columns = x.select(rows, some).transposed();
      for (std::size_t j = 0; j < some.size(); ++j) encode(columns.row(j), some[j]);
    });
  }

  void encode(std::span<const float> values, Index feature) {
    std::vector<float> sorted(values.begin(), values.end());
    boost::sort::pdqsort_branchless(sorted.begin(), sorted.end());
    Indices steps = indices_where(sorted.size() - 1, [&](Index i) { return sorted[i] < sorted[i + 1]; });
    const std::span<float> edge = edges.row(feature);
    std::ranges::fill(edge, std::numeric_limits<float>::infinity());
    const std::size_t bins = std::min(steps.size() + 1, bin_count);
    for (std::size_t bin = 1; bin < bins; ++bin) {
      const Index i = steps[bin * (steps.size() + 1) / bins - 1];
      const float middle = std::midpoint(sorted[i], sorted[i + 1]);
      edge[bin - 1] = middle < sorted[i + 1] ? middle : sorted[i];
    }
    const std::span<std::uint8_t> code = codes.row(feature);
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::size_t bin = 0;
      for (std::size_t step = bin_count / 2; step > 0; step /= 2) {
        bin += step * static_cast<std::size_t>(edge[bin + step - 1] < values[i]);
      }
      code[i] = static_cast<std::uint8_t>(bin);
    }
  }
};

class BinSplitter : public Splitter {
 public:
  BinSplitter(const Bins& bins, std::size_t min_leaf)
      : bins_(bins), min_leaf_(min_leaf), order_(bins.codes.cols()) {
    open_features() = all_indices(bins.codes.rows());
  }

  [[nodiscard]] std::size_t partition(std::span<Case> cases, const Cut& cut) const override {
    const auto edges = bins_.edges.row(cut.feature);
    const auto codes = bins_.codes.row(cut.feature);
    const auto is_low = [&](const Case& one) { return edges[codes[one.row]] <= cut.threshold; };
    return cases.size() - std::ranges::partition(cases, is_low).size();
  }

 private:
  bool improve(Index feature, const NodeCases& node, Cut& best) override {
    sort_cases(bins_.codes.row(feature), node.cases);
    left_sums_.assign(node.sums.size(), 0);
    double weight = 0;
    double left = 0;
    double right = node.squares;
    for (std::size_t count = 1; count + min_leaf_ <= node.cases.size(); ++count) {
      const auto [position, bin] = order_[count - 1];
      const Case& one = node.cases[position];
      const double before = left_sums_[one.output];
      left_sums_[one.output] = before + one.amount;
      left += one.amount * (2 * before + one.amount);
      right -= one.amount * (2 * (node.sums[one.output] - before) - one.amount);
      weight += one.weight;
      const double rest = node.weight - weight;
      const double scaled = left * rest + right * weight;
      // The rare condition comes first, which keeps the branches predictable.
      if (scaled > best.score * weight * rest && bin != order_[count].bin && count >= min_leaf_) {
        const Index middle = (bin + order_[count].bin - 1) / 2;
        best = {feature, bins_.edges(feature, middle), scaled / (weight * rest)};
      }
    }
    return true;
  }

  void sort_cases(std::span<const std::uint8_t> codes, std::span<const Case> cases) {
    std::array<Word, words_for(bin_count)> used{};
    if (cases.size() >= bin_count / 2) {
      used.fill(~Word{0});
    } else {
      for (const Case& one : cases) set_bit(used, codes[one.row]);
    }
    for (const Case& one : cases) ++counts_[codes[one.row]];
    Index start = 0;
    for_each_one(used, [&](Index bin) {
      places_[bin] = start;
      start += std::exchange(counts_[bin], 0);
    });
    for (Index i = 0; i < cases.size(); ++i) {
      const Index bin = codes[cases[i].row];
      order_[places_[bin]++] = {i, bin};
    }
  }

  struct Placed {
    Index position;
    Index bin;
  };
  const Bins& bins_;
  std::size_t min_leaf_;
  std::vector<Placed> order_;
  std::array<Index, bin_count> counts_{};
  std::array<Index, bin_count> places_{};
  std::vector<double> left_sums_;
};

/// For each block and owner, the features that are one.
using Ones = std::vector<std::vector<Indices>>;

/// Keeps the node's totals over the cases that have each bit. Cuts on sparse bits take few cases away, so
/// subtracting those is much less work than adding up the rest.
class BitSplitter : public Splitter {
 public:
  BitSplitter(const Predictors& x, const Ones& ones, std::size_t outputs, std::size_t min_leaf)
      : x_(x), ones_(ones), min_leaf_(static_cast<double>(min_leaf)), totals_(x.cols(), first_sum + outputs) {
    std::size_t owners = 0;
    for (const auto& block : ones) owners = std::max(owners, block.size());
    by_owner_ = Matrix<double>(owners, totals_.cols());
  }

  void enter(std::span<const Case> cases) override {
    for (const Index feature : touched_) std::ranges::fill(totals_.row(feature), 0);
    touched_.clear();
    add<true>(cases);
    open_features() = touched_;
  }
  void shed(std::span<const Case> cases) override { add<false>(cases); }

  [[nodiscard]] std::size_t partition(std::span<Case> cases, const Cut& cut) const override {
    const auto place = x_.locate(cut.feature);
    const BitBlock& block = *place.first;
    const auto is_low = [&](const Case& one) { return !(*block.bits)(block.owners[one.row], place.second); };
    return cases.size() - std::ranges::partition(cases, is_low).size();
  }

 private:
  /// A row of totals holds the cases' count, their weight, and then the sums.
  static constexpr std::size_t first_sum = 2;

  template <bool Entering>
  void add(std::span<const Case> cases) {
    constexpr double sign = Entering ? 1 : -1;
    const std::size_t width = totals_.cols();
    std::size_t offset = 0;
    for (std::size_t b = 0; b < ones_.size(); offset += x_.blocks()[b++].bits->cols()) {
      gather(x_.blocks()[b].owners, cases, sign);
      if (Entering && present_.size() == 1) continue;  // its bits cannot cut this node
      for (const Index owner : present_) {
        const double* own = by_owner_.row(owner).data();
        for (const Index column : ones_[b][owner]) {
          double* total = totals_.row(offset + column).data();
          if (total[0] == 0) {
            if (!Entering) continue;
            touched_.push_back(static_cast<Index>(offset + column));
          }
          for (std::size_t k = 0; k <= first_sum; ++k) total[k] += own[k];
          for (std::size_t k = first_sum + 1; k < width; ++k) total[k] += own[k];
        }
      }
    }
  }

  void gather(const Indices& owners, std::span<const Case> cases, double sign) {
    for (const Index owner : present_) std::ranges::fill(by_owner_.row(owner), 0);
    present_.clear();
    for (const Case& one : cases) {
      const std::span<double> own = by_owner_.row(owners[one.row]);
      if (own[0] == 0) present_.push_back(owners[one.row]);
      own[0] += sign;
      own[1] += sign * one.weight;
      own[first_sum + one.output] += sign * one.amount;
    }
  }

  bool improve(Index feature, const NodeCases& node, Cut& best) override {
    const std::span<const double> total = totals_.row(feature);
    if (std::min(total[0], static_cast<double>(node.cases.size()) - total[0]) < min_leaf_) return false;
    double left = 0;
    double right = 0;
    for (std::size_t k = 0; k < node.sums.size(); ++k) {
      const double sum = total[first_sum + k];
      right += sum * sum;
      left += (node.sums[k] - sum) * (node.sums[k] - sum);
    }
    const double score = left / (node.weight - total[1]) + right / total[1];
    if (score > best.score) best = {feature, 0.5F, score};
    return true;
  }

  const Predictors& x_;
  const Ones& ones_;
  double min_leaf_;
  Matrix<double> totals_;
  Indices touched_;  ///< The features whose totals are not zero.
  Matrix<double> by_owner_;
  Indices present_;  ///< Likewise for the owners.
};

}  // namespace

Cut Splitter::search(const NodeCases& node, double share, Random& random) {
  const auto wanted = static_cast<std::size_t>(std::lround(share * static_cast<double>(open_.size())));
  Cut best;
  std::size_t kept = 0;
  for (std::size_t drawn = 0; kept < open_.size() && (drawn < wanted || best.feature == absent); ++drawn) {
    std::swap(open_[kept], open_[kept + random.below(open_.size() - kept)]);
    if (improve(open_[kept], node, best)) {
      ++kept;
    } else {
      open_[kept] = open_.back();
      open_.pop_back();
    }
  }
  return best;
}

std::function<std::unique_ptr<Splitter>()> splitters_for(const Predictors& x, std::size_t outputs,
                                                         std::size_t min_leaf) {
  if (x.dense() != nullptr) {
    const auto bins = std::make_shared<const Bins>(*x.dense());
    return [=] { return std::make_unique<BinSplitter>(*bins, min_leaf); };
  }
  const auto ones = std::make_shared<Ones>();
  for (const BitBlock& block : x.blocks()) ones->push_back(list_ones(*block.bits));
  return [=, &x] { return std::make_unique<BitSplitter>(x, *ones, outputs, min_leaf); };
}

}  // namespace oncoloom::learn
