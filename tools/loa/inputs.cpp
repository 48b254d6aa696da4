#include "inputs.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"

namespace oncoloom::loa {

void add_cohort_flags(cli::Command& command, Trait& trait, bool needs_phenotypes) {
  command.inputs("--genotypes", "PLINK bed, VCF, BCF or a matrix; one file, or one for each chromosome")
      .required();
  command.input("--phenotypes", "A row for each sample, with an IID column or its id first").is_required =
      needs_phenotypes;
  command.option("--column", trait.column, "NAME", "The column that marks cases and controls").is_required =
      needs_phenotypes;
  command.option(
      "--coding", trait.coding,
      cli::Choices<Coding>{{"auto", Coding::automatic}, {"0/1", Coding::zero_one}, {"1/2", Coding::one_two}},
      "Control/case; with 1/2, 0 is missing");
  command.option("--strata", trait.strata, "auto|none|COLUMN", "Compare within these; auto infers ancestry");
  command.input("--sample-list,--keep", "Only these samples: an id, or FID and IID, on each line");
  command.takes_matrices();
}

void add_approaches_flag(cli::Command& command, std::vector<Approach>& approaches, std::string help) {
  const Names all(approach_names.begin(), approach_names.end());
  command.flags.push_back({.name = "--approaches",
                           .help = std::move(help),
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
                                 for (const Approach approach : approaches)
                                   words.push_back(name_of(approach));
                                 return cli::joined(words, ",");
                               },
                           .is_list = true});
}

void add_study_flags(cli::Command& command, StudyArgs& args) {
  Options& options = args.options;
  command.input("--genes", "BED with names, GTF, GFF3, or regenie's or SAIGE's set list").required();
  add_cohort_flags(command, options.trait, true);
  command.option("--region", args.regions, "CHROM:A-B,...", "Only the variants here");
  command.option("--split", options.split,
                 cli::Choices<Split>{{"random", Split::random}, {"alternate", Split::alternate}},
                 "How the halves are drawn");
  command.option("--allele", options.allele,
                 cli::Choices<Allele>{{"alt", Allele::alt}, {"minor", Allele::minor}},
                 "What a carrier has a copy of");
  command.option("--min-freq", options.min_freq, cli::between(0, 1),
                 "Leave out variants with a smaller share of carriers");
  command.option("--epsilon", options.epsilon, cli::between(1e-12, 1000), "Added to both Jaccard indices");
  command.option("--max-modules", options.max_modules, cli::between(2, 1000),
                 "The most clusters in a network");
  command.option("--max-variants", options.max_variants, cli::at_least(1), "A larger gene gets no network");
  command.paper_preset = [&options] { options = Options::paper(); };
}

Inputs::Inputs(const cli::Command& command, cli::Context& context, const Trait& trait)
    : command_(command),
      context_(context),
      infers_ancestry_(context.has("--phenotypes") && trait.strata == "auto") {
  if (context.has("--phenotypes") == trait.column.empty())
    throw UsageError("--phenotypes and --column go together");
  phenotypes_ = context.read_sheet_if_given("--phenotypes");
  if (phenotypes_) check_trait(*phenotypes_, trait);
}

Cohort Inputs::open(std::vector<io::Span> spans, bool file_order) {
  if (infers_ancestry_) spans.clear();
  const std::vector<io::Source> sources = context_.inputs("--genotypes");
  for (std::size_t f = 0; f < sources.size(); ++f) {
    const Names beside = io::files_beside(sources[f]);
    for (std::size_t i = 0; i < beside.size(); ++i) {
      context_.open(
          fmt::format("--genotypes {}{}", f == 0 ? "" : fmt::format("{} ", f + 1), i == 0 ? ".fam" : ".bim"),
          beside[i]);
    }
  }
  context_.begin();
  io::GenotypeOptions options{std::move(spans), {command_.samples_in}, file_order};
  if (phenotypes_) options.hints.samples = phenotypes_->samples;
  genotypes_.emplace(sources, options, context_.monitor());
  Cohort cohort{*genotypes_, phenotypes_.get()};
  if (context_.has("--keep"))
    cohort.kept = io::read_kept(context_.input("--keep"), *genotypes_, context_.monitor());
  return cohort;
}

Cohort Inputs::open(const StudyArgs& args, Selection& selection) {
  for (const auto& region : args.regions) selection.regions.push_back(io::parse_span(region));
  selection.allow_empty = args.allow_empty;
  const io::Source& source = context_.input("--genes");
  selection.genes = io::read_gene_regions(source, context_.monitor());
  Names wanted = context_.read_names_if_given("--gene-list", io::Listing::features);
  wanted.append_range(args.genes);
  if (!wanted.empty()) selection.keep(wanted, source.name(), context_.monitor());
  // With every gene wanted, the variants outside them tell whether the genome builds agree.
  const bool restricted = !wanted.empty() || !selection.regions.empty();
  return open(restricted ? selection.spans() : std::vector<io::Span>(),
              args.options.split == Split::alternate);
}

}  // namespace oncoloom::loa
