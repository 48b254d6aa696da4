#include "loa/study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::loa {

Study::Study(const Cohort& cohort, const Options& given, run::Scheduler& scheduler)
    : options(given),
      monitor(scheduler.monitor()),
      participants(enrol(cohort, options.trait, scheduler)),
      halves(split_in_halves(participants, options.split, scheduler.random("halves"), layout)),
      reader(cohort.genotypes, layout) {
  if (training().samples() > 0) return;
  throw InputError("no sample is left for the training half, as no stratum has two cases or two controls",
                   "give fewer --strata");
}

GeneData Study::read(const Gene& gene) const {
  require_memory(static_cast<double>(gene.variants.size()) * static_cast<double>(reader.row_bytes()),
                 fmt::format("{}, with {} variants of {} samples,", gene.name, gene.variants.size(),
                             participants.columns.size()),
                 "take part of it with --region or a set list");
  GeneData data{gene.name, reader.read(gene.variants, options.allele)};
  const double min_carriers = std::max(1.0, options.min_freq * static_cast<double>(training().samples()));
  for (Index v = 0; v < gene.variants.size(); ++v) {
    for (std::size_t h = 0; h < halves.size(); ++h) {
      data.carriers[h].push_back(compute::count_ones(halves[h].of(data.read.bits, v)));
    }
    if (!data.read.poorly_called[v] && data.carriers[0][v] >= min_carriers) data.kept.push_back(v);
  }
  return data;
}

}  // namespace oncoloom::loa
