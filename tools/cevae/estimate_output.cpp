#include "estimate_output.hpp"

#include <fmt/format.h>

#include <cmath>

#include "oncoloom/cli/figures.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cevae {
namespace {

constexpr std::size_t outcomes_reported = 4;

std::string_view status_of(Support support) {
  constexpr std::array<std::string_view, 4> words{"ok", "few_carriers", "few_non_carriers", "poor_overlap"};
  return words[static_cast<std::size_t>(support)];
}

double rate_of(const Outcome& outcome, const Contrast& contrast) {
  return static_cast<double>(contrast.carriers) / static_cast<double>(outcome.values.size());
}

std::string describe(const Estimate& one) {
  if (std::isnan(one.p)) {
    return fmt::format("{} gets no test: {}.", one.contrast->gene, status_of(one.contrast->support));
  }
  return fmt::format("The effect of {} is {:.3g} ({:.3g} to {:.3g}), beside a plain difference of {:.3g}{}.",
                     one.contrast->gene, one.effect, one.ci_low, one.ci_high, one.difference,
                     one.runs.empty() ? "" : fmt::format(" and CEVAE's {:.3g}", stats::mean(one.runs)));
}

/// Leads with the smallest p, which under the paper's order need not be the first row.
std::string summary(const Outcome& outcome) {
  const auto& all = outcome.estimates;
  const auto count = [&](auto holds) { return std::ranges::count_if(all, holds); };
  const Estimate& best =
      *std::ranges::min_element(all, {}, [](const Estimate& one) { return std::fmin(one.p, 2); });
  std::string text = outcome.name + ": ";
  if (all.size() > 1) {
    text += fmt::format("{} of {} genes could be tested, and q < 0.05 for {}. ",
                        count([](const Estimate& one) { return !std::isnan(one.p); }), all.size(),
                        count([](const Estimate& one) { return one.q < 0.05; }));
    if (!std::isnan(best.p)) {
      text += fmt::format("{} has the smallest p, with q = {:.2g}. ", best.contrast->gene, best.q);
    }
  }
  text += describe(best);
  const Estimate& first = all.front();
  if (&first == &best) return text;
  return text +
         fmt::format(" The table follows CEVAE's estimate, whose highest is {:.3g} for {}, {}.",
                     stats::mean(first.runs), first.contrast->gene,
                     std::isnan(first.q) ? "which has no test" : fmt::format("with q = {:.2g}", first.q));
}

/// Two boxes for each of the first genes, of values(estimate).
template <class Values>
std::string boxes_by_arm(const std::string& label, const Outcome& outcome, bool treats, Values values) {
  report::Boxes boxes{label};
  for (const Estimate& one : cli::first(outcome.estimates, genes_boxed)) {
    const Contrast& contrast = *one.contrast;
    const std::vector<double>& all = values(one);
    for (const Index arm : {1U, 0U}) {
      const Indices own = indices_where(all.size(), [&](Index i) { return contrast.treatment[i] == arm; });
      const std::string name = treats ? (arm == 1 ? "Treated" : "Untreated")
                                      : contrast.gene + (arm == 1 ? " mutated" : " wild type");
      boxes.names.push_back(fmt::format("{} ({})", name, own.size()));
      boxes.values.push_back(pick(all, own));
    }
  }
  return svg(boxes);
}

/// Each gene's effect against x(estimate), coloured by what its test says.
template <class X>
std::string effects_against(const std::string& label, const Outcome& outcome, bool diagonal, X x) {
  report::Scatter scatter{label, "Adjusted effect", {{"q ≥ 0.05"}, {"q < 0.05"}, {"No test"}}, diagonal};
  for (const Estimate& one : outcome.estimates) {
    report::Series& series = scatter.series[std::isnan(one.q) ? 2 : one.q < 0.05 ? 1 : 0];
    series.x.push_back(x(one));
    series.y.push_back(one.effect);
  }
  if (scatter.series.back().x.empty()) scatter.series.pop_back();
  return svg(scatter);
}

void draw(const Outcome& outcome, std::size_t number, bool treats, cli::Context& context) {
  const auto figure = [&](std::string_view name, const std::string& caption,
                          const std::function<std::string()>& make) {
    context.figure(fmt::format("{}_{}", name, number), outcome.name + ": " + caption, make);
  };
  figure("effects", "adjusted effects, with 95% intervals.", [&] {
    return svg(
        report::Forest{"Effect", false, cli::each(cli::first(outcome.estimates, 12), [](const Estimate& one) {
                         return report::Forest::Row{one.contrast->gene, one.effect, one.ci_low, one.ci_high};
                       })});
  });
  figure("groups", "the outcome in each group, unadjusted.", [&] {
    return boxes_by_arm("Outcome", outcome, treats, [&](const Estimate&) -> auto& { return outcome.values; });
  });
  figure("overlap", "the propensities in each group. Groups that do not overlap cannot be compared.", [&] {
    return boxes_by_arm("Propensity", outcome, treats,
                        [](const Estimate& one) -> auto& { return one.contrast->propensities; });
  });
  if (outcome.estimates.size() >= 5) {
    figure("rate", "effects against mutation rate. Rare genes scatter widely by chance.", [&] {
      return effects_against("Samples mutated (%)", outcome, false,
                             [&](const Estimate& one) { return 100 * rate_of(outcome, *one.contrast); });
    });
    figure("adjustment", "what adjustment does to each gene's estimate.", [&] {
      return effects_against("Plain difference", outcome, true,
                             [](const Estimate& one) { return one.difference; });
    });
  }
  const Estimate& top = outcome.estimates.front();
  if (top.runs.empty()) return;
  figure("samples",
         fmt::format("CEVAE's effect of {} in each sample. These have no interval.", top.contrast->gene),
         [&] { return svg(report::Histogram{"Effect", "Samples", top.sample_effects}); });
}

template <class Use>
void write_each(const std::vector<Outcome>& outcomes, io::TsvWriter& table, Use use) {
  table.rows(outcomes.size(), [&](io::TsvWriter& out, std::size_t k) {
    for (const Estimate& one : outcomes[k].estimates) use(out, outcomes[k], *one.contrast, one);
  });
}

}  // namespace

void write_estimates(const std::vector<Outcome>& outcomes, bool treats, cli::Context& context) {
  // Of many outcomes, the report has those with the smallest p.
  std::vector<double> strengths;
  for (const Outcome& outcome : outcomes) {
    double least = 2;
    for (const Estimate& one : outcome.estimates) least = std::fmin(least, one.p);
    strengths.push_back(-least);
  }
  Indices reported = largest(strengths, outcomes_reported);
  std::ranges::sort(reported);
  if (reported.size() < outcomes.size()) {
    context.finding(fmt::format(
        "Of {} outcomes, these have the smallest p. Each q allows only for its own outcome's tests.",
        outcomes.size()));
  }
  for (std::size_t k = 0; k < reported.size(); ++k) {
    context.finding(summary(outcomes[reported[k]]));
    draw(outcomes[reported[k]], k + 1, treats, context);
  }

  context.keep("runs.tsv", [&](io::TsvWriter& table) {
    table.row("outcome", "gene", "run", "cevae");
    write_each(outcomes, table,
               [](io::TsvWriter& out, const Outcome& outcome, const Contrast& contrast, const Estimate& one) {
                 for (std::size_t i = 0; i < one.runs.size(); ++i)
                   out.row(outcome.name, contrast.gene, i + 1, one.runs[i]);
               });
  });
  context.keep("samples.tsv", [&](io::TsvWriter& table) {
    table.row("outcome", "gene", "sample", "carrier", "propensity", "cevae");
    write_each(outcomes, table,
               [](io::TsvWriter& out, const Outcome& outcome, const Contrast& contrast, const Estimate& one) {
                 for (std::size_t i = 0; i < one.sample_effects.size(); ++i) {
                   out.row(outcome.name, contrast.gene, (*outcome.samples)[i], contrast.treatment[i],
                           contrast.propensities[i], one.sample_effects[i]);
                 }
               });
  });
  context.write_main([&](io::TsvWriter& table) {
    table.row("outcome", "gene", "carriers", "cevae", "cevae_seed_sd", "difference", "effect", "se", "ci_low",
              "ci_high", "p", "q", "samples", "clipped", "status", "rate", "overlap", "effective_carriers",
              "effective_non_carriers", "df", "mann_whitney_p");
    write_each(outcomes, table,
               [](io::TsvWriter& out, const Outcome& outcome, const Contrast& contrast, const Estimate& one) {
                 out.row(outcome.name, contrast.gene, contrast.carriers, stats::mean(one.runs),
                         stats::standard_deviation(one.runs), one.difference, one.effect, one.se, one.ci_low,
                         one.ci_high, one.p, one.q, outcome.values.size(), contrast.clipped,
                         status_of(contrast.support), rate_of(outcome, contrast), contrast.overlap,
                         contrast.effective[1], contrast.effective[0], contrast.freedom, one.mann_whitney_p);
               });
  });
}

}  // namespace oncoloom::cevae
