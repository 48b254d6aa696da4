#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "commands.hpp"
#include "inputs.hpp"
#include "oncoloom/stats/proportion.hpp"

namespace oncoloom::loa {
namespace {

/// The ids of some of a gene's variants, with commas between; NA for none.
std::string listed(const io::Variants& variants, const GeneModules& gene, std::span<const Index> members) {
  std::string text;
  for (const Index v : members) (text += text.empty() ? "" : ",") += variants[gene.variants[v].variant].id;
  return members.empty() ? "NA" : text;
}

void write_modules(const Result& result, const io::Variants& variants, io::TsvWriter& out) {
  out.row("approach", "gene", "module", "size", "variants", "train_active_cases", "train_active_controls",
          "p_train", "test_active_cases", "test_active_controls", "p_test", "q_test", "odds_ratio", "ci_low",
          "ci_high", "second_block");
  out.rows(result.genes.size(), [&](io::TsvWriter& rows, std::size_t g) {
    const GeneModules gene = result.genes[g];
    for (const Module& module : gene.modules) {
      const std::span<const Index> members = module.in(gene.members);
      rows.row(name_of(module.approach), gene.name, module.number, module.size,
               listed(variants, gene, members), module.training.active_cases, module.training.active_controls,
               module.training.p, module.test.active_cases, module.test.active_controls, module.test.p,
               module.q, module.odds_ratio.estimate, module.odds_ratio.low, module.odds_ratio.high,
               listed(variants, gene, members.subspan(module.second)));
    }
  });
}

void write_summary(const Result& result, io::TsvWriter& out) {
  out.row("approach", "candidates", "accepted", "reproduced", "discoveries", "acceptance_rate",
          "reproduction_rate", "ci_low", "ci_high", "chance", "inflation");
  for (const Summary& row : result.summaries) {
    const stats::Proportion rate = stats::proportion(row.reproduced, row.accepted);
    out.row(name_of(row.approach), row.candidates, row.accepted, row.reproduced, row.discoveries,
            static_cast<double>(row.accepted) / static_cast<double>(row.candidates), rate.estimate, rate.low,
            rate.high, significance, result.inflation);
  }
}

void write_samples(const Result& result, const Names& ids, io::TsvWriter& out) {
  const Participants& people = result.participants;
  out.row("sample", "case", "stratum", "half");
  for (std::size_t i = 0; i < people.columns.size(); ++i) {
    out.row(ids[people.columns[i]], people.is_case[i] ? 1 : 0, people.stratum_names[people.strata[i]],
            result.trains[people.columns[i]] ? "train" : "test");
  }
}

void write_variants(const Result& result, const io::Variants& variants, io::TsvWriter& out) {
  out.row("gene", "variant", "chromosome", "position", "allele", "train_carriers");
  out.rows(result.genes.size(), [&](io::TsvWriter& rows, std::size_t g) {
    const GeneModules gene = result.genes[g];
    for (const UsedVariant& used : gene.variants) {
      rows.cell(gene.name);
      describe(variants[used.variant], used.of_ref, rows);
      rows.row(used.carriers);
    }
  });
}

/// The accepted modules of several variants, in the three files that regenie's set-based tests take.
void keep_for_regenie(const Model& model, cli::Context& context) {
  const auto for_each_set = [&](const auto& use) {
    for (const Model::Saved& module : model.modules) {
      if (module.size == 1) continue;
      Names ids;  // regenie reads PLINK's files, which name a VCF's variants by its ID column
      for (const Index v : module.in(model.members)) {
        const io::Variant variant = model.variants[v];
        ids.emplace_back(variant.alias.empty() ? variant.id : variant.alias);
      }
      use(module_name(model.genes[module.gene], module), model.variants[model.members[module.first]], ids);
    }
  };
  context.keep("regenie.setlist", [&](io::TsvWriter& out) {
    for_each_set([&](const std::string& name, const io::Variant& first, const Names& ids) {
      out.row(name, first.chromosome.empty() ? "1" : first.chromosome, first.position, cli::joined(ids, ","));
    });
  });
  context.keep("regenie.annotations", [&](io::TsvWriter& out) {
    for_each_set([&](const std::string& name, const io::Variant& /*first*/, const Names& ids) {
      for (const auto& id : distinct(ids)) out.row(id, name, "member");
    });
  });
  context.keep_bytes("regenie.masks", "module\tmember\n");
}

void keep_details(const Result& result, const io::Genotypes& genotypes, cli::Context& context) {
  report_modules(result, genotypes.variants(), context);
  context.keep("summary.tsv", [&](io::TsvWriter& out) { write_summary(result, out); });
  context.keep("samples.tsv", [&](io::TsvWriter& out) { write_samples(result, genotypes.samples, out); });
  context.keep("variants.tsv",
               [&](io::TsvWriter& out) { write_variants(result, genotypes.variants(), out); });
  const Model model(result, genotypes);
  keep_for_regenie(model, context);
  context.keep_model(model.archive());
}

}  // namespace

std::string module_name(const std::string& gene, const Definition& module) {
  std::string name = fmt::format("{}_{}_{}", gene, name_of(module.approach), module.number);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isspace(c) != 0 || c == ',' || c == '"'; }, '_');
  return name;
}

void describe(const io::Variant& variant, bool of_ref, io::TsvWriter& out) {
  const std::string_view allele = of_ref ? variant.ref : variant.alt;
  out.cell(variant.id);
  out.cell(variant.chromosome.empty() ? "NA" : variant.chromosome);
  out.cell(variant.chromosome.empty() ? "NA" : std::to_string(variant.position));
  out.cell(!allele.empty() ? allele : of_ref ? "REF" : "ALT");
}

void add_modules(cli::Tool& tool) {
  cli::Command& command =
      tool.command("modules", "Learn each gene's modules on half the samples, and test them on the rest");
  auto& args = command.args<StudyArgs>();
  add_study_flags(command, args);
  add_approaches_flag(command, args.options.approaches, "How modules are formed");
  command.option("--gene", args.genes, "A,B", "Only these genes");
  command.input("--gene-list", "Only the genes of this list");
  command.toggle("--allow-empty-genes", args.allow_empty, "Go on even if most genes cover no variant");
  command
      .option("--memory", args.options.memory, cli::positive,
              "Gigabytes to stay within, by running fewer genes at once; auto is what the job may use")
      .may_change();
  command.outputs = {"modules.tsv",     "summary.tsv",         "samples.tsv",   "variants.tsv",
                     "regenie.setlist", "regenie.annotations", "regenie.masks", cli::model_file};
  command.has_units = true;

  command.run = [&](cli::Context& context) {
    Inputs inputs(command, context, args.options.trait);
    Selection selection;
    const Cohort cohort = inputs.open(args, selection);
    const Result result = find_modules(cohort, selection, args.options, context.scheduler());
    const io::Variants& variants = cohort.genotypes.variants();
    if (context.keeps()) keep_details(result, cohort.genotypes, context);
    context.write_main([&](io::TsvWriter& out) { write_modules(result, variants, out); });
  };
}

}  // namespace oncoloom::loa
