#include "rinn/controls.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"

namespace oncoloom::rinn {
namespace {

constexpr std::size_t choices = 10;

}  // namespace

ControlPool::ControlPool(const Ensemble& ensemble, bool match_frequency) {
  std::ranges::set_difference(all_indices(ensemble.inputs.size()), ensemble.chosen, std::back_inserter(all_));
  const SetMembers& pathways = ensemble.pathways;
  std::size_t largest = 0;
  for (std::size_t set = 0; set < pathways.names.size(); ++set) {
    largest = std::max(largest, pathways.positions[set].size());
    if (largest <= all_.size()) continue;
    throw InputError(
        fmt::format("{} has {} genes, but only {} alterations lie in no pathway to be its controls",
                    pathways.names[set], largest, all_.size()),
        "give fewer or smaller pathways");
  }
  if (!match_frequency) return;
  carriers_ = ensemble.carriers();
  for (const Index gene : ensemble.chosen) {
    Indices& nearest = by_count_[carriers_[gene]];
    if (!nearest.empty()) continue;
    std::vector<std::pair<double, Index>> ratios;
    for (const Index other : all_) {
      const auto [fewer, more] = std::minmax(carriers_[other], carriers_[gene]);
      ratios.emplace_back((more + 1.0) / (fewer + 1.0), other);
    }
    const auto end = ratios.begin() + static_cast<std::ptrdiff_t>(std::min(all_.size(), largest + choices));
    std::ranges::partial_sort(ratios, end);
    for (auto entry = ratios.begin(); entry != end; ++entry) nearest.push_back(entry->second);
  }
}

Controls::Controls(const ControlPool& pool, const Indices& genes)
    : size_(genes.size()), pool_size_(pool.all().size()), is_taken_(pool.carriers().size()) {
  if (pool.carriers().empty()) {
    unmatched_ = pool.all();
    return;
  }
  std::map<const Indices*, Index> numbers;
  for (const Index gene : genes) {
    const auto [entry, added] = numbers.try_emplace(&pool.like(gene), queues_.size());
    if (added) queues_.push_back({entry->first});
    queue_of_.push_back(entry->second);
  }
}

Indices Controls::draw(Random& random) {
  Indices drawn;
  drawn.reserve(size_);
  if (queues_.empty()) {
    for (std::size_t i = 0; i < size_; ++i) {
      std::swap(unmatched_[i], unmatched_[i + random.below(pool_size_ - i)]);
      drawn.push_back(unmatched_[i]);
    }
    return drawn;
  }
  for (const Index number : queue_of_) {
    Queue& queue = queues_[number];
    const Indices& candidates = *queue.candidates;
    while (is_taken_[candidates[queue.taken]]) ++queue.taken;
    std::size_t place = queue.taken;
    for (std::size_t skip = random.below(std::min(choices, pool_size_ - drawn.size())); skip > 0;) {
      skip -= is_taken_[candidates[++place]] ? 0 : 1;
    }
    is_taken_[drawn.emplace_back(candidates[place])] = true;
  }
  for (const Index gene : drawn) is_taken_[gene] = false;
  for (Queue& queue : queues_) queue.taken = 0;
  return drawn;
}

}  // namespace oncoloom::rinn
