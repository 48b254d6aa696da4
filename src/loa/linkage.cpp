#include "loa/linkage.hpp"

#include <algorithm>
#include <mutex>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::loa {

std::span<const Index> Neighbours::within(double cut) const {
  return std::span(rows).first(std::ranges::upper_bound(links, cut, std::greater()) - links.begin());
}

Linkage::Linkage(const GeneData& gene, const Half& training, double min_carriers)
    : gene_(gene), training_words_(training.words()) {
  std::ranges::copy_if(gene.kept, std::back_inserter(rows_),
                       [&](Index row) { return carriers(row) >= min_carriers; });
  std::ranges::stable_sort(rows_, std::greater(), [&](Index row) { return carriers(row); });
}

inline double Linkage::link(Index a, Index b, double cut) const {
  const std::span<const Word> first = gene_.read.bits.row(a);
  const std::span<const Word> second = gene_.read.bits.row(b);
  const auto jaccard = [&](double shared) { return shared / (carriers(a) + carriers(b) - shared); };
  constexpr std::size_t long_words = 64;
  if (training_words_ < long_words) return jaccard(compute::count_shared(first, second));
  // Most pairs fall short in the training half, whatever they share in the other.
  const double early = compute::count_shared(first.first(training_words_), second.first(training_words_));
  if (jaccard(early + std::min(gene_.carriers[1][a], gene_.carriers[1][b])) < cut) return 0;
  return jaccard(early +
                 compute::count_shared(first.subspan(training_words_), second.subspan(training_words_)));
}

Neighbours Linkage::around(Index centre, double cut) const {
  // The index of two sets is at most the ratio of their sizes, so only a band of the variants can qualify.
  const double own = carriers(centre);
  const auto size_of = [&](Index row) { return carriers(row); };
  const std::span<const Index> band(
      std::ranges::lower_bound(rows_, own / cut + 0.5, std::greater(), size_of),
      std::ranges::upper_bound(rows_, own * cut - 0.5, std::greater(), size_of));
  constexpr std::size_t words_together = 1 << 18;
  std::vector<std::pair<double, Index>> found;
  std::mutex mutex;
  parallel_blocks(band.size(), 1 + words_together / training_words_,
                  [&](std::size_t first, std::size_t count) {
                    for (const Index row : band.subspan(first, count)) {
                      const double jaccard = link(centre, row, cut);
                      if (jaccard < cut) continue;
                      const std::scoped_lock lock(mutex);
                      found.emplace_back(-jaccard, row);
                    }
                  });
  std::ranges::sort(found);
  Neighbours neighbours;
  for (const auto& [negated, row] : found) {
    neighbours.rows.push_back(row);
    neighbours.links.push_back(-negated);
  }
  return neighbours;
}

}  // namespace oncoloom::loa
