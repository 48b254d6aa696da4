#include "oncoloom/loa/modules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "loa/gene_unit.hpp"
#include "loa/participants.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/stats/inference.hpp"

namespace oncoloom::loa {
namespace {

/// Sets the q-values of one approach's modules.
Summary conclude(Approach approach, std::vector<Module>& modules) {
  Summary summary{approach};
  std::vector<Module*> accepted;
  std::vector<double> p;
  for (Module& module : modules) {
    if (module.approach != approach) continue;
    ++summary.candidates;
    if (!module.accepted()) continue;
    accepted.push_back(&module);
    p.push_back(module.test.p);
  }
  const std::vector<double> q = stats::benjamini_hochberg(p);
  summary.accepted = accepted.size();
  for (std::size_t i = 0; i < accepted.size(); ++i) {
    accepted[i]->q = q[i];
    summary.reproduced += accepted[i]->reproduced() ? 1 : 0;
    summary.discoveries += q[i] < 0.05 ? 1 : 0;
  }
  return summary;
}

}  // namespace

Result find_modules(const io::Genotypes& genotypes, std::vector<io::GeneRegion> regions,
                    const Sheet& phenotypes, const Options& options, run::Scheduler& scheduler) {
  Monitor& monitor = scheduler.monitor();
  const std::vector<Gene> genes = locate_genes(genotypes, std::move(regions), monitor);
  Result result;
  result.participants = enrol(genotypes, phenotypes, options, scheduler, result.strata);
  const std::array<Half, 2> halves = split_in_halves(result.participants, genotypes.samples.size(),
                                                     options.split, scheduler.random("halves"));

  // The largest genes start first, so that threads and shards end together.
  Indices order = all_indices(genes.size());
  std::ranges::stable_sort(order, std::greater(), [&](Index g) { return genes[g].variants.size(); });
  Names ids;
  Indices unit_of(genes.size());
  for (const Index g : order) {
    unit_of[g] = static_cast<Index>(ids.size());
    ids.push_back(genes[g].name);
  }
  std::vector<Archive> units = scheduler.run("analysing genes", ids, [&](run::Unit& unit) {
    return analyse_gene(genes[order[unit.index]], genotypes, halves, options, unit);
  });

  Omissions omissions;
  for (std::size_t g = 0; g < genes.size(); ++g) {
    read_gene(std::exchange(units[unit_of[g]], {}), genes[g], genotypes, options, result, omissions);
  }
  monitor.dropped("variants with over 10% of their calls missing",
                  distinct(std::move(omissions.poorly_called)));
  monitor.dropped("variants with too few training carriers", distinct(std::move(omissions.too_rare)));
  monitor.dropped("networks of genes above --max-variants", distinct(std::move(omissions.too_large)));
  if (result.modules.empty()) {
    throw InputError(genotypes.source + ": no gene has a usable variant",
                     "see --min-freq and --max-variants");
  }
  for (const Approach approach : options.approaches) {
    const Summary& summary = result.summaries.emplace_back(conclude(approach, result.modules));
    monitor.note(
        fmt::format("{}: {} candidates, {} accepted, {} reproduced (chance gives up to 5%), {} with q < 0.05",
                    approach_names[static_cast<std::size_t>(approach)], summary.candidates, summary.accepted,
                    summary.reproduced, summary.discoveries));
  }
  return result;
}

}  // namespace oncoloom::loa
