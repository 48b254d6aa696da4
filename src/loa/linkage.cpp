#include "loa/linkage.hpp"

#include <algorithm>

#include "oncoloom/compute/host.hpp"

namespace oncoloom::loa {

std::span<const Index> Neighbours::within(double cut) const {
  return std::span(rows).first(std::ranges::upper_bound(links, cut, std::greater()) - links.begin());
}

Linkage::Linkage(const GeneData& gene, double min_carriers) : gene_(gene) {
  std::ranges::copy_if(gene.kept, std::back_inserter(rows_),
                       [&](Index row) { return carriers(row) >= min_carriers; });
  std::ranges::stable_sort(rows_, std::greater(), [&](Index row) { return carriers(row); });
}

Neighbours Linkage::around(Index centre, double cut) const {
  // The index of two sets is at most the ratio of their sizes, so only a band of the variants can qualify.
  const double own = carriers(centre);
  const auto size_of = [&](Index row) { return carriers(row); };
  const BitMatrix& bits = gene_.read.bits;
  std::vector<std::pair<double, Index>> found;
  for (auto row = std::ranges::lower_bound(rows_, own / cut + 0.5, std::greater(), size_of);
       row != rows_.end() && carriers(*row) + 0.5 >= own * cut; ++row) {
    const double shared = compute::count_shared(bits.row(centre), bits.row(*row));
    const double link = shared / (own + carriers(*row) - shared);
    if (link >= cut) found.emplace_back(-link, *row);
  }
  std::ranges::sort(found);
  Neighbours neighbours;
  for (const auto& [negated, row] : found) {
    neighbours.rows.push_back(row);
    neighbours.links.push_back(-negated);
  }
  return neighbours;
}

}  // namespace oncoloom::loa
