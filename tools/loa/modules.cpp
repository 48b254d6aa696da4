#include "oncoloom/loa/modules.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"

namespace oncoloom::loa {
namespace {

std::string_view name_of(Approach approach) { return approach_names[static_cast<std::size_t>(approach)]; }

cli::Flag approaches_flag(std::vector<Approach>& approaches) {
  const Names all(approach_names.begin(), approach_names.end());
  return {.name = "--approaches",
          .help = "How modules are formed",
          .type = "A,B",
          .set =
              [&approaches, all](const std::string& text) {
                approaches.clear();
                for (const auto& word : cli::split_list(text)) {
                  approaches.push_back(static_cast<Approach>(cli::parse_choice(word, all)));
                }
              },
          .get =
              [&approaches] {
                Names words;
                for (const Approach approach : approaches) words.emplace_back(name_of(approach));
                return cli::joined(words, ",");
              },
          .is_list = true};
}

/// The held-out p-values of each approach against those of chance.
std::string draw_quantiles(const Result& result) {
  report::Scatter plot{"Expected −log10 p", "Held-out −log10 p", {}, true};
  for (const Summary& summary : result.summaries) {
    report::Series& series = plot.series.emplace_back(report::Series{std::string(name_of(summary.approach))});
    for (const Module& module : result.modules) {
      if (module.approach == summary.approach) series.y.push_back(-std::log10(module.test.p));
    }
    std::ranges::sort(series.y, std::greater());
    const auto count = static_cast<double>(series.y.size());
    for (std::size_t i = 0; i < series.y.size(); ++i) {
      series.x.push_back(-std::log10((static_cast<double>(i) + 0.5) / count));
    }
  }
  return svg(plot);
}

void report_on(const Result& result, cli::Context& context) {
  Names counts;
  report::Bars rates{.label = "Accepted modules reproduced (%)", .reference = 5};
  for (const Summary& row : result.summaries) {
    counts.push_back(fmt::format("{} by {}", row.discoveries, name_of(row.approach)));
    rates.names.push_back(fmt::format("{} ({})", name_of(row.approach), row.accepted));
    rates.values.push_back(100 * static_cast<double>(row.reproduced) / static_cast<double>(row.accepted));
  }
  context.finding(fmt::format("Modules with a held-out q < 0.05: {}.", cli::joined(counts, ", ")));
  if (result.strata.size() == 1) {
    context.finding("The tests are not stratified, so ancestry alone could explain these.");
  }
  context.show("summary.tsv", "Modules by approach");
  context.figure("reproduction",
                 "The share of each approach's accepted modules with a held-out p < 0.05. Chance reaches the "
                 "dashed line.",
                 [&] { return svg(rates); });
  context.figure("quantiles", "Held-out p-values against those of chance.",
                 [&] { return draw_quantiles(result); });
  context.figure(
      "modules",
      "The leading accepted modules of several variants: held-out odds ratios, with 95% intervals.", [&] {
        const auto strength = [](const Module& module) {
          return module.accepted() && module.variants.size() > 1 ? -module.test.p : not_available;
        };
        report::Forest forest{"Odds ratio", true};
        for (const Module& module :
             pick(result.modules, cli::largest(cli::each(result.modules, strength), 12))) {
          forest.rows.push_back(
              {fmt::format("{} {} {}", result.genes[module.gene], name_of(module.approach), module.number),
               module.odds_ratio.estimate, module.odds_ratio.low, module.odds_ratio.high});
        }
        return svg(forest);
      });
}

void write_results(const Result& result, const io::Genotypes& genotypes, cli::Context& context) {
  report_on(result, context);
  context.keep("summary.tsv", [&](io::TsvWriter& out) {
    out.row("approach", "candidates", "accepted", "reproduced", "discoveries");
    for (const Summary& row : result.summaries) {
      out.row(name_of(row.approach), row.candidates, row.accepted, row.reproduced, row.discoveries);
    }
  });
  context.keep("samples.tsv", [&](io::TsvWriter& out) {
    const Participants& people = result.participants;
    out.row("sample", "case", "stratum");
    for (std::size_t i = 0; i < people.columns.size(); ++i) {
      out.row(genotypes.samples[people.columns[i]], people.is_case[i] ? 1 : 0,
              result.strata[people.strata[i]]);
    }
  });
  context.write_main([&](io::TsvWriter& out) {
    out.row("approach", "gene", "module", "size", "variants", "train_active_cases", "train_active_controls",
            "p_train", "test_active_cases", "test_active_controls", "p_test", "q_test", "odds_ratio",
            "ci_low", "ci_high");
    for (const Module& module : result.modules) {
      Names ids;
      for (const Index v : module.variants) ids.push_back(genotypes.variants()[v].id);
      out.row(name_of(module.approach), result.genes[module.gene], module.number, ids.size(),
              cli::joined(ids, ","), module.training.active_cases, module.training.active_controls,
              module.training.p, module.test.active_cases, module.test.active_controls, module.test.p,
              module.q, module.odds_ratio.estimate, module.odds_ratio.low, module.odds_ratio.high);
    }
  });
}

}  // namespace

void add_modules(cli::Tool& tool) {
  cli::Command& command =
      tool.command("modules", "Learn each gene's modules on half the samples, and test them on the rest");
  auto& options = command.args<Options>();
  command.input("--genotypes", "PLINK bed, VCF or BCF").required();
  command.input("--genes", "BED with names, GTF or GFF3").required();
  command.input("--phenotypes", "A row for each sample, with an IID column or its id first").required();
  command.option("--column", options.column, "NAME", "The column that marks cases and controls").required();
  command.option(
      "--coding", options.coding,
      cli::Choices<Coding>{{"auto", Coding::automatic}, {"0/1", Coding::zero_one}, {"1/2", Coding::one_two}},
      "Control/case; with 1/2, 0 is missing");
  command.flags.push_back(approaches_flag(options.approaches));
  command.option("--strata", options.strata, "auto|none|COLUMN",
                 "Split and test within these; auto infers ancestry");
  command.option("--split", options.split,
                 cli::Choices<Split>{{"random", Split::random}, {"alternate", Split::alternate}},
                 "How the halves are drawn");
  command.option("--min-freq", options.min_freq, cli::between(0, 1),
                 "Leave out variants with a smaller share of carriers");
  command.option("--epsilon", options.epsilon, cli::between(1e-12, 1000), "Added to both Jaccard indices");
  command.option("--max-modules", options.max_modules, cli::between(2, 1000), "The most modules in a gene");
  command.option("--max-variants", options.max_variants, cli::at_least(1),
                 "A larger gene gets only the controls");
  command.paper_preset = [&] { options = Options::paper(); };
  command.outputs = {"modules.tsv", "summary.tsv", "samples.tsv"};
  command.has_units = true;

  command.run = [&](cli::Context& context) {
    // The small files come first, so that a slip in them shows before a long VCF is read.
    const Sheet phenotypes = io::read_sheet(context.input("--phenotypes"), context.monitor());
    static_cast<void>(phenotypes.column(options.column));
    std::vector<io::GeneRegion> regions = io::read_gene_regions(context.input("--genes"), context.monitor());
    const auto open_beside = [&](const std::string& path) {
      return context.open("--genotypes " + path.substr(path.rfind('.')), path);
    };
    const io::Genotypes genotypes(context.input("--genotypes"), open_beside, context.monitor());
    write_results(find_modules(genotypes, std::move(regions), phenotypes, options, context.scheduler()),
                  genotypes, context);
  };
}

}  // namespace oncoloom::loa
