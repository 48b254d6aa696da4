#include <algorithm>

#include "oncoloom/io/spool.hpp"
#include "oncoloom/loa/modules.hpp"
#include "oncoloom/stats/inference.hpp"

namespace oncoloom::loa {

GeneResults::GeneResults(std::size_t genes) : spool_(std::make_shared<io::Spool>()), entries_(genes) {}

void GeneResults::set(std::size_t g, const GeneModules& gene) {
  entries_[g] = {gene.name, spool_->append(std::span(gene.variants)), gene.variants.size(),
                 gene.members.size(), gene.modules.size()};
  spool_->append(std::span(gene.members));
  spool_->append(std::span(gene.modules));
  for (const Module& module : gene.modules) {
    Family& family = families_[static_cast<std::size_t>(module.approach)];
    ++family.candidates;
    if (module.accepted()) family.p.push_back(module.test.p);
  }
}

Summary GeneResults::conclude(Approach approach) {
  Family& family = families_[static_cast<std::size_t>(approach)];
  std::ranges::sort(family.p);
  family.q = stats::benjamini_hochberg(family.p);
  const auto significant = [](const std::vector<double>& values) {
    return static_cast<std::size_t>(
        std::ranges::count_if(values, [](double value) { return value < significance; }));
  };
  return {approach, family.candidates, family.p.size(), significant(family.p), significant(family.q)};
}

GeneModules GeneResults::operator[](std::size_t g) const {
  const Entry& entry = entries_[g];
  GeneModules gene{entry.name, std::vector<UsedVariant>(entry.variants), Indices(entry.members),
                   std::vector<Module>(entry.modules)};
  std::size_t offset = spool_->read(entry.offset, std::span(gene.variants));
  offset = spool_->read(offset, std::span(gene.members));
  spool_->read(offset, std::span(gene.modules));
  for (Module& module : gene.modules) {
    const Family& family = families_[static_cast<std::size_t>(module.approach)];
    if (module.accepted())
      module.q = family.q[std::ranges::lower_bound(family.p, module.test.p) - family.p.begin()];
  }
  return gene;
}

}  // namespace oncoloom::loa
