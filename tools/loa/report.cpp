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

std::string draw_quantiles(const Result& result) {
  report::QuantilePlot plot{"Held-out −log10 p"};
  for (const Summary& summary : result.summaries) {
    plot.names.push_back(name_of(summary.approach));
    std::vector<double>& p = plot.p.emplace_back();
    for (const GeneModules& gene : result.genes) {
      for (const Module& module : gene.modules) {
        if (module.approach == summary.approach) p.push_back(module.test.p);
      }
    }
  }
  return svg(plot);
}

std::string draw_genome(const Result& result, const io::Variants& variants) {
  report::Manhattan plot{"Held-out −log10 p"};
  Indices shown_as(variants.chromosomes().size(), absent);
  for (const GeneModules& gene : result.genes) {
    for (const Module& module : gene.modules) {
      if (!module.accepted()) continue;
      const Index middle = gene.variants[module.in(gene.members)[module.size / 2]];
      const io::Variant variant = variants[middle];
      Index& chromosome = shown_as[variants.chromosome_number(middle)];
      if (chromosome == absent) {
        chromosome = static_cast<Index>(plot.chromosomes.size());
        plot.chromosomes.emplace_back(variant.chromosome);
      }
      plot.tests.push_back({chromosome, variant.chromosome.empty() ? middle : variant.position, module.test.p,
                            module.q < significance, static_cast<Index>(plot.names.size())});
    }
    plot.names.push_back(gene.name);
  }
  return svg(plot);
}

/// A gene, and one of its modules.
using Lead = std::pair<const GeneModules*, const Module*>;

/// Each gene's accepted module of several variants with the lowest held-out p, from the lowest.
std::vector<Lead> leading_modules(const Result& result) {
  std::vector<Lead> leads;
  for (const GeneModules& gene : result.genes) {
    const Module* best = nullptr;
    for (const Module& module : gene.modules) {
      if (module.accepted() && module.size > 1 && (best == nullptr || module.test.p < best->test.p))
        best = &module;
    }
    if (best != nullptr) leads.emplace_back(&gene, best);
  }
  std::ranges::stable_sort(leads, {}, [](const Lead& lead) { return lead.second->test.p; });
  return leads;
}

std::string draw_leads(const std::vector<Lead>& leads) {
  report::Forest forest{"Odds ratio", true};
  for (const auto& [gene, module] : std::span(leads).first(std::min<std::size_t>(12, leads.size()))) {
    forest.rows.push_back({fmt::format("{} {} {}", gene->name, name_of(module->approach), module->number),
                           module->odds_ratio.estimate, module->odds_ratio.low, module->odds_ratio.high});
  }
  return svg(forest);
}

void state_findings(const Result& result, const std::vector<Lead>& leads, cli::Context& context) {
  Names counts;
  for (const Summary& row : result.summaries) {
    counts.push_back(fmt::format("{} by {}", row.discoveries, name_of(row.approach)));
  }
  context.finding(fmt::format("Among {} genes, the modules with a held-out q < 0.05 are {}.",
                              result.genes.size(), cli::joined(counts, ", ")));
  if (!leads.empty() && leads[0].second->q < significance) {
    const auto& [gene, module] = leads[0];
    context.finding(fmt::format(
        "The strongest is {} variants of {}, by {}: odds ratio {:.2f} ({:.2f} to {:.2f}), q = {:.2g}.",
        module->size, gene->name, name_of(module->approach), module->odds_ratio.estimate,
        module->odds_ratio.low, module->odds_ratio.high, module->q));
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
  const std::vector<Lead> leads = leading_modules(result);
  state_findings(result, leads, context);
  context.show("summary.tsv", "Modules by approach");
  context.figure("manhattan",
                 "The accepted modules of every approach along the genome. Those with q < 0.05 are red.",
                 [&] { return draw_genome(result, variants); });
  context.figure(
      "reproduction",
      "The share of each approach's accepted modules with a held-out p < 0.05, with 95% intervals that "
      "take them as independent. Chance reaches the dashed line.",
      [&] { return draw_rates(result); });
  context.figure(
      "quantiles",
      "Held-out p-values against those of chance. An exact test of few carriers lies below the line.",
      [&] { return draw_quantiles(result); });
  context.figure(
      "modules",
      "The leading genes' best modules of several variants: held-out odds ratios, with 95% intervals.",
      [&] { return draw_leads(leads); });
}

}  // namespace oncoloom::loa
