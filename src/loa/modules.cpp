#include "oncoloom/loa/modules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <mutex>

#include "loa/gene_unit.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/stats/inference.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::loa {
namespace {

/// Holds a thread back until there is memory for its work.
class Budget {
 public:
  explicit Budget(double bytes) : bytes_(bytes) {}

  class Share {
   public:
    Share(Budget& budget, double bytes) : budget_(budget), bytes_(std::ceil(bytes)) {
      std::unique_lock lock(budget_.mutex_);
      budget_.freed_.wait(lock,
                          [&] { return budget_.used_ == 0 || budget_.used_ + bytes_ <= budget_.bytes_; });
      budget_.used_ += bytes_;
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
      const std::scoped_lock lock(budget_.mutex_);
      budget_.used_ -= bytes_;
      budget_.freed_.notify_all();
    }

   private:
    Budget& budget_;
    double bytes_;
  };

 private:
  double bytes_;
  double used_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

/// What --memory leaves for genes, beside the lists of samples, variants and results.
double bytes_for_genes(const io::Genotypes& genotypes, const Study& study, const Gene& largest,
                       Monitor& monitor) {
  constexpr double gigabyte = 1e9;
  const double allowed = study.options.memory * gigabyte;
  const double lists = 1e8 + 400 * static_cast<double>(genotypes.samples.size()) +
                       300 * static_cast<double>(genotypes.variants().size());
  const double left = std::max(allowed / 4, allowed - lists);
  const double most = bytes_needed(largest, study);
  if (most > left) {
    monitor.warn(fmt::format("{} may need {:.2g} GB, which is more than --memory leaves, so it runs alone",
                             largest.name, most / gigabyte));
  } else if (most * thread_count() > left) {
    monitor.note(fmt::format("--memory lets {} genes as large as {} run at once", std::floor(left / most),
                             largest.name));
  }
  return left;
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
  Budget budget(bytes_for_genes(genotypes, study, genes[order.front()], monitor));
  std::vector<Archive> units = scheduler.run("analysing genes", ids, [&](run::Unit& unit) {
    const Gene& gene = genes[order[unit.index]];
    const Budget::Share share(budget, bytes_needed(gene, study));
    unit.monitor.progress("analysing genes", 0);  // the work may have been cancelled meanwhile
    return analyse_gene(gene, study, unit);
  });

  Tally tally;
  Result result{std::vector<GeneModules>(genes.size())};
  for (std::size_t u = 0; u < units.size(); ++u) {
    result.genes[order[u]] = read_gene(std::exchange(units[u], {}), genes[order[u]], study.options, tally);
  }
  const auto names_of = [&](Indices& variants) {
    std::ranges::sort(variants);
    variants.erase(std::unique(variants.begin(), variants.end()), variants.end());
    Names names;
    for (const Index v : variants) names.emplace_back(genotypes.variants()[v].id);
    return names;
  };
  monitor.dropped("variants with over 10% of their calls missing", names_of(tally.poorly_called));
  monitor.dropped("variants with too few training carriers", names_of(tally.too_rare));
  monitor.dropped("networks of genes above --max-variants", distinct(std::move(tally.too_large)));
  result.inflation = inflation_factor(std::move(tally.chi_squares), genes.size(), monitor);
  return result;
}

/// Sets the q-values of one approach's modules.
Summary conclude(Approach approach, std::vector<GeneModules>& genes) {
  Summary summary{approach};
  std::vector<Module*> accepted;
  std::vector<double> p;
  for (GeneModules& gene : genes) {
    for (Module& module : gene.modules) {
      if (module.approach != approach) continue;
      ++summary.candidates;
      if (!module.accepted()) continue;
      accepted.push_back(&module);
      p.push_back(module.test.p);
    }
  }
  const std::vector<double> q = stats::benjamini_hochberg(p);
  summary.accepted = accepted.size();
  for (std::size_t i = 0; i < accepted.size(); ++i) {
    accepted[i]->q = q[i];
    summary.reproduced += accepted[i]->reproduced() ? 1 : 0;
    summary.discoveries += q[i] < significance ? 1 : 0;
  }
  return summary;
}

}  // namespace

Result find_modules(const Cohort& cohort, const Selection& selection, const Options& options,
                    run::Scheduler& scheduler) {
  Monitor& monitor = scheduler.monitor();
  const std::vector<Gene> genes = locate_genes(cohort.genotypes, selection, monitor);
  Study study(cohort, options, scheduler);
  Result result = analyse(cohort.genotypes, genes, study, scheduler);
  if (std::ranges::all_of(result.genes, [](const GeneModules& gene) { return gene.variants.empty(); })) {
    throw InputError(
        cohort.genotypes.source + ": no gene has a usable variant",
        "a variant needs a call in 90% of the samples, and a training carrier; see also --min-freq");
  }
  result.participants = std::move(study.participants);
  result.trains.resize(cohort.genotypes.samples.size());
  for (const Index sample : std::span(study.layout).first(study.training().words() * word_bits)) {
    if (sample != absent) result.trains[sample] = true;
  }

  for (const Approach approach : options.approaches) {
    const Summary& summary = result.summaries.emplace_back(conclude(approach, result.genes));
    monitor.note(fmt::format(
        "{}: {} candidates, {} accepted, {} reproduced (chance gives up to 5%), {} with q < 0.05",
        name_of(approach), summary.candidates, summary.accepted, summary.reproduced, summary.discoveries));
  }
  return result;
}

}  // namespace oncoloom::loa
