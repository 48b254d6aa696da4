#include "oncoloom/loa/modules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "loa/budget.hpp"
#include "loa/gene_unit.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/resources.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::loa {
namespace {

/// What the genes that are being worked on may take together.
std::size_t bytes_for_genes(const Study& study, const Gene& largest) {
  constexpr double gigabyte = 1 << 30;
  constexpr double share = 0.8;  // the rest is for threads' stacks, units being written and freed pages
  const std::optional<double>& cap = study.options.memory;
  const double left = available_memory();
  const double bytes = share * (cap ? std::clamp(*cap * gigabyte - resident_memory(), 0.0, left) : left);
  if (const double most = bytes_needed(largest, study); most * thread_count() > bytes) {
    study.monitor.note(fmt::format("{} may need {}, so genes of its size run {} at a time", largest.name,
                                   spell_bytes(most), std::max(1.0, std::floor(bytes / most))));
  }
  return static_cast<std::size_t>(bytes);
}

double inflation_factor(std::vector<double> chi_squares, std::size_t genes, Monitor& monitor) {
  constexpr std::size_t min_tests = 20;
  constexpr double median_by_chance = 0.454936423119572;
  if (chi_squares.size() < min_tests) return not_available;
  const double factor = stats::quantile(std::move(chi_squares), 0.5) / median_by_chance;
  const std::string message =
      fmt::format("the inflation factor of single variants in the test half is {:.2f}", factor);
  // A gene's variants are linked, so it is the genes that say how far chance can move the median.
  if (factor < 1.1 + 3 / std::sqrt(static_cast<double>(genes))) {
    monitor.note(message);
  } else {
    monitor.warn(message +
                 ": ancestry, relatives or batches may be behind the discoveries, unless most genes matter");
  }
  return factor;
}

Result analyse(const io::Genotypes& genotypes, const std::vector<Gene>& genes, const Study& study,
               run::Scheduler& scheduler) {
  // The largest genes start first, so that threads and shards end together.
  Indices order = all_indices(genes.size());
  std::ranges::stable_sort(order, std::greater(), [&](Index g) { return genes[g].variants.size(); });
  Names ids;
  for (const Index g : order) ids.push_back(unit_id(genes[g]));
  Monitor& monitor = scheduler.monitor();
  Budget budget(bytes_for_genes(study, genes[order.front()]));
  Tally tally;
  Result result{GeneResults(genes.size())};
  const auto work = [&](run::Unit& unit) {
    const Gene& gene = genes[order[unit.index]];
    const Budget::Share share(budget, static_cast<std::size_t>(bytes_needed(gene, study)));
    unit.monitor.progress(genes_task, 0);  // the work may have been cancelled meanwhile
    return analyse_gene(gene, study, unit);
  };
  scheduler.run_each(genes_task, ids, work, [&](std::size_t u, const Archive& unit) {
    result.genes.set(order[u], read_gene(unit, genes[order[u]], study.options, tally));
  });
  const auto names_of = [&](Indices& variants) {
    std::ranges::sort(variants);
    variants.erase(std::unique(variants.begin(), variants.end()), variants.end());
    Names names;
    for (const Index v : variants) names.emplace_back(genotypes.variants()[v].id);
    return names;
  };
  monitor.dropped("variants with over 10% of their calls missing", names_of(tally.poorly_called));
  monitor.dropped("variants with too few training carriers", names_of(tally.too_rare));
  const Names too_large = distinct(std::move(tally.too_large));
  monitor.dropped("networks of genes above --max-variants", too_large);
  if (tally.modules == 0 && !too_large.empty()) {
    throw InputError(fmt::format("every gene is above --max-variants {}, so there is no module: {}",
                                 study.options.max_variants, preview(too_large)),
                     "raise it, or give --min-freq or --region");
  }
  if (tally.used == 0) {
    throw InputError(
        genotypes.source + ": no gene has a usable variant",
        "a variant needs a call in 90% of the samples, and a training carrier; see also --min-freq");
  }
  result.inflation = inflation_factor(std::move(tally.chi_squares), genes.size(), monitor);
  return result;
}

}  // namespace

Result find_modules(const Cohort& cohort, const Selection& selection, const Options& options,
                    run::Scheduler& scheduler) {
  Monitor& monitor = scheduler.monitor();
  const std::vector<Gene> genes = locate_genes(cohort.genotypes, selection, monitor);
  Study study(cohort, options, scheduler);
  Result result = analyse(cohort.genotypes, genes, study, scheduler);
  result.participants = std::move(study.participants);
  result.trains.resize(cohort.genotypes.samples.size());
  for (const Index sample : std::span(study.layout).first(study.training().words() * word_bits)) {
    if (sample != absent) result.trains[sample] = true;
  }

  for (const Approach approach : options.approaches) {
    const Summary& summary = result.summaries.emplace_back(result.genes.conclude(approach));
    monitor.note(fmt::format(
        "{}: {} candidates, {} accepted, {} reproduced (chance gives up to 5%), {} with q < 0.05",
        name_of(approach), summary.candidates, summary.accepted, summary.reproduced, summary.discoveries));
  }
  return result;
}

}  // namespace oncoloom::loa
