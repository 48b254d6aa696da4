#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "oncoloom/report/genomic.hpp"
#include "oncoloom/stats/proportion.hpp"

namespace oncoloom::loa {
namespace {

std::string draw_rates(const Result& result) {
  report::Forest rates{.label = "Accepted modules reproduced (%)", .reference = 100 * significance};
  for (const Summary& row : result.summaries) {
    const stats::Proportion rate = stats::proportion(row.reproduced, row.accepted);
    rates.rows.push_back({name_of(row.approach), 100 * rate.estimate, 100 * rate.low, 100 * rate.high});
  }
  return svg(rates);
}

struct Lead {
  std::string gene;
  Module module;

  [[nodiscard]] double p() const { return module.test.p; }
};

/// What the report shows of the genes, gathered in one pass.
class Overview {
 public:
  Overview(const Result& result, const io::Variants& variants)
      : variants_(variants), shown_as_(variants.chromosomes().size(), absent) {
    for (const Summary& summary : result.summaries) {
      series_of_[static_cast<std::size_t>(summary.approach)] = quantiles.p.size();
      quantiles.names.push_back(name_of(summary.approach));
      quantiles.p.emplace_back().reserve(summary.candidates);
    }
    for (std::size_t g = 0; g < result.genes.size(); ++g) add(result.genes[g]);
    std::ranges::stable_sort(leads, {}, &Lead::p);
  }

  report::QuantilePlot quantiles{"Held-out −log10 p"};
  report::Manhattan genome{"Held-out −log10 p"};
  /// Each gene's accepted module of several variants with the lowest held-out p, from the lowest.
  std::vector<Lead> leads;
  /// The discovery with the lowest p, which is the highest red point of `genome`; and that of several
  /// variants.
  std::optional<Lead> strongest, strongest_of_several;

 private:
  void add(const GeneModules& gene) {
    std::optional<Lead> lead;
    for (const Module& module : gene.modules) {
      quantiles.p[series_of_[static_cast<std::size_t>(module.approach)]].push_back(module.test.p);
      if (!module.accepted()) continue;
      plot(gene, module);
      const auto offer = [&](std::optional<Lead>& best) {
        if (!best || module.test.p < best->p()) best = {gene.name, module};
      };
      if (module.size > 1) offer(lead);
      if (module.discovered()) offer(strongest);
      if (module.discovered() && module.size > 1) offer(strongest_of_several);
    }
    if (lead) leads.push_back(*lead);
    genome.names.push_back(gene.name);
  }

  void plot(const GeneModules& gene, const Module& module) {
    const Index middle = gene.variants[module.in(gene.members)[module.size / 2]].variant;
    const io::Variant variant = variants_[middle];
    Index& chromosome = shown_as_[variants_.chromosome_number(middle)];
    if (chromosome == absent) {
      chromosome = static_cast<Index>(genome.chromosomes.size());
      genome.chromosomes.emplace_back(variant.chromosome);
    }
    genome.tests.push_back({chromosome, variant.chromosome.empty() ? middle : variant.position, module.test.p,
                            module.discovered(), static_cast<Index>(genome.names.size())});
  }

  const io::Variants& variants_;
  Indices shown_as_;
  std::array<std::size_t, approach_names.size()> series_of_{};
};

std::string draw_leads(const std::vector<Lead>& leads) {
  report::Forest forest{"Odds ratio", true};
  for (const auto& [gene, module] : std::span(leads).first(std::min<std::size_t>(12, leads.size()))) {
    forest.rows.push_back({fmt::format("{} {} {}", gene, name_of(module.approach), module.number),
                           module.odds_ratio.estimate, module.odds_ratio.low, module.odds_ratio.high});
  }
  return svg(forest);
}

std::string in_words(const Lead& lead) {
  const Module& module = lead.module;
  return fmt::format("{} of {}, by {}: odds ratio {:.2f} ({:.2f} to {:.2f}), q = {:.2g}",
                     module.size == 1 ? "one variant" : fmt::format("{} variants", module.size), lead.gene,
                     name_of(module.approach), module.odds_ratio.estimate, module.odds_ratio.low,
                     module.odds_ratio.high, module.q);
}

void state_findings(const Result& result, const Overview& overview, cli::Context& context) {
  Names counts;
  for (const Summary& row : result.summaries) {
    counts.push_back(fmt::format("{} by {}", row.discoveries, name_of(row.approach)));
  }
  context.finding(fmt::format("Among {} genes, the modules with a held-out q < 0.05 are {}.",
                              result.genes.size(), cli::joined(counts, ", ")));
  if (const std::optional<Lead>& strongest = overview.strongest) {
    const std::optional<Lead>& several = overview.strongest_of_several;
    context.finding(fmt::format("The strongest is {}.", in_words(*strongest)) +
                    (several && strongest->module.size == 1
                         ? fmt::format(" Of the modules of several variants, it is {}.", in_words(*several))
                         : ""));
  }
  const std::size_t strata = result.participants.stratum_names.size();
  const double inflation = result.inflation;
  context.finding((strata == 1
                       ? "The tests are not stratified, so ancestry alone could explain any discovery."
                       : fmt::format("Cases are compared with controls within {} strata.", strata)) +
                  (std::isnan(inflation) ? "" : fmt::format(" The inflation factor is {:.2f}.", inflation)) +
                  " The tests are one-sided, so protective modules are not seen.");
}

}  // namespace

void report_modules(const Result& result, const io::Variants& variants, cli::Context& context) {
  const Overview overview(result, variants);
  state_findings(result, overview, context);
  context.show("summary.tsv", "Modules by approach");
  context.figure("manhattan",
                 "The accepted modules of every approach along the genome. Those with q < 0.05 are red.",
                 [&] { return svg(overview.genome); });
  context.figure(
      "reproduction",
      "The share of each approach's accepted modules with a held-out p < 0.05, with 95% intervals that "
      "take them as independent. Chance reaches the dashed line.",
      [&] { return draw_rates(result); });
  context.figure(
      "quantiles",
      "Held-out p-values against those of chance. An exact test of few carriers lies below the line.",
      [&] { return svg(overview.quantiles); });
  context.figure(
      "modules",
      "The leading genes' best modules of several variants: held-out odds ratios, with 95% intervals.",
      [&] { return draw_leads(overview.leads); });
}

}  // namespace oncoloom::loa
