#include "oncoloom/vnn/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/drugs.hpp"
#include "oncoloom/vnn/survivors.hpp"

namespace oncoloom::vnn {
namespace {

/// The tables, by the word that --table takes, and their files.
const cli::Choices<std::string> table_files{{"auto", ""},
                                            {"terms", "terms.tsv"},
                                            {"genes", "genes.tsv"},
                                            {"hierarchy", "hierarchy.tsv"},
                                            {"gmt", "terms.gmt"},
                                            {"leaves", "leaves.gmt"},
                                            {"ranks", "ranks.tsv"},
                                            {"rlipp", "rlipp.tsv"},
                                            {"stability", "stability.tsv"},
                                            {"groups", "gene_groups.tsv"}};

struct Args {
  std::string table;
  Names drugs;
  std::size_t top = 30;
  Matching matching;
};

std::string_view or_na(std::string_view text) { return text.empty() ? "NA" : text; }

void write_terms(io::TsvWriter& out, const Model& model, const TermNames& names) {
  const Ontology& ontology = model.ontology();
  const Stability stability = Stability::load(model.archive());
  std::vector<Names> parents(ontology.terms.size());
  for (std::size_t term = 0; term < parents.size(); ++term) {
    for (const Index child : ontology.children[term]) parents[child].push_back(ontology.terms[term]);
  }
  const Indices sizes = count_genes_below(ontology);
  out.row("term", "name", "parents", "children", "genes_below", "frequency", "own_genes");
  for (std::size_t term = parents.size(); term-- > 0;) {
    const std::string& id = ontology.terms[term];
    out.row(id, called(names, id), or_na(cli::joined(parents[term], ",")), ontology.children[term].size(),
            sizes[term], stability.frequency(stability.terms, id),
            or_na(cli::joined(genes_of(pick(ontology.genes, ontology.annotations[term])), ",")));
  }
}

std::string_view alteration_name(const std::string& feature) {
  return alteration_of(feature).empty() ? "mutation" : alteration_of(feature);
}

void write_genes(io::TsvWriter& out, const Model& model) {
  const Ontology& ontology = model.ontology();
  const Stability stability = Stability::load(model.archive());
  const GeneGroups groups = GeneGroups::load(model.archive());
  const Indices sizes = groups.sizes();
  std::vector<Names> terms(ontology.genes.size());
  for (std::size_t term = 0; term < ontology.terms.size(); ++term) {
    for (const Index gene : ontology.annotations[term]) terms[gene].push_back(ontology.terms[term]);
  }
  out.row("gene", "alteration", "frequency", "carriers", "group", "group_size", "terms");
  for (std::size_t gene = 0; gene < terms.size(); ++gene) {
    const std::string& feature = ontology.genes[gene];
    const Index place = groups.position(feature);
    const bool known = place != absent;
    out.row(gene_of(feature), alteration_name(feature), stability.frequency(stability.genes, feature),
            known ? groups.carriers[place] : not_available, known ? groups.groups[place] : not_available,
            known ? sizes[groups.groups[place]] : not_available, cli::joined(terms[gene], ","));
  }
}

/// The analyses of each drug, done when a table first needs them.
class ByDrug {
 public:
  ByDrug(const Model& model, const Args& args, const TermNames& terms, cli::Context& context)
      : model_(model), args_(args), terms_(terms), context_(context), drugs_(model.drugs()) {
    if (context.has("--drug-names"))
      names_ = io::read_drug_names(context.input("--drug-names"), context.monitor());
    if (context.has("--genotypes")) {
      data_ = read_for(model, std::nullopt, args.matching, context);
      if (drugs_.empty()) drugs_ = data_.drug_names;
    }
    if (!args.drugs.empty() && can_rank()) drugs_ = asked_for();
    if (can_score_terms()) data_ = on_screened_cells(data_);
  }

  [[nodiscard]] bool can_rank() const { return model_.readout() || can_score_terms(); }
  [[nodiscard]] bool can_score_terms() const { return context_.has("--genotypes"); }

  void write_ranks(io::TsvWriter& out) {
    const bool evidence = model_.evidence().found();
    out.row("drug", "name", "rank", "gene", "alteration", "effect", "importance", "evidence");
    for (std::size_t d = 0; d < drugs_.size(); ++d) {
      std::size_t rank = 0;
      for (const GeneEffect& row : cli::first(ranks()[d], args_.top)) {
        const std::string& feature = model_.ontology().genes[row.gene];
        out.row(drugs_[d], called(names_, drugs_[d]), ++rank, gene_of(feature), alteration_name(feature),
                row.effect, row.importance, evidence ? 1 : 0);
      }
    }
  }

  void write_rlipp(io::TsvWriter& out) {
    if (rlipp_.empty()) rlipp_ = rlipp(model_, data_, args_.top, context_.monitor());
    out.row("drug", "name", "rank", "term", "term_name", "rlipp", "rho_term", "rho_children");
    for (std::size_t d = 0; d < drugs_.size(); ++d) {
      std::size_t rank = 0;
      for (const Rlipp& row : rlipp_[d]) {
        const std::string& term = model_.ontology().terms[row.term];
        out.row(drugs_[d], called(names_, drugs_[d]), ++rank, term, called(terms_, term), row.ratio,
                row.of_term, row.of_children);
      }
    }
  }

  /// Draws the drugs with the strongest genes, unless the model is known to have none that count.
  void report() {
    constexpr std::size_t most_drugs = 4;
    if (!context_.keeps() || !can_rank() || (model_.readout() && !model_.evidence().found())) return;
    const Indices leading = largest(
        cli::each(ranks(),
                  [](const auto& genes) { return genes.empty() ? not_available : genes[0].importance; }),
        most_drugs);
    for (std::size_t k = 0; k < leading.size(); ++k) {
      const std::vector<GeneEffect> genes = cli::first(ranks()[leading[k]], 10);
      const Names labels = pick(model_.ontology().genes, cli::each(genes, &GeneEffect::gene));
      const std::string& drug = called(names_, drugs_[leading[k]]);
      context_.finding(fmt::format("{} ranks first for {}: where it is altered, the response is {:.2g} {}.",
                                   labels[0], drug, std::abs(genes[0].effect),
                                   genes[0].effect < 0 ? "lower" : "higher"));
      context_.figure(fmt::format("genes_{}", k + 1), fmt::format("The leading genes for {}.", drug), [&] {
        return svg(report::Bars{"Effect on the response", labels, cli::each(genes, &GeneEffect::effect)});
      });
    }
  }

 private:
  const std::vector<std::vector<GeneEffect>>& ranks() {
    if (ranks_.empty()) {
      const auto& readout = model_.readout();
      ranks_ =
          readout ? rank_markers(*readout, model_.evidence(), drugs_) : rank_genes(model_, data_, args_.top);
    }
    return ranks_;
  }

  [[nodiscard]] Names asked_for() const {
    Names found;
    for (const std::string& word : args_.drugs) {
      const std::size_t before = found.size();
      // Case matters in SMILES, so an exact id is never read as a name.
      const bool is_id = std::ranges::count(drugs_, word) > 0;
      for (const std::string& drug : drugs_) {
        if (is_id ? drug == word : lower_case(called(names_, drug)) == lower_case(word))
          found.push_back(drug);
      }
      if (found.size() == before) {
        throw InputError(fmt::format("--drugs: the model has no drug \"{}\"", word),
                         fmt::format("it has {}; --drug-names gives them other names", preview(drugs_, 2)));
      }
    }
    return distinct(std::move(found));
  }

  /// The chosen drugs on the cell lines of training, or on all if the genotypes have none of those.
  [[nodiscard]] Data on_screened_cells(const Data& all) const {
    constexpr std::size_t min_cells = 10;
    const Archive& archive = model_.archive();
    const Names trained = archive.lists.contains("cells") ? archive.list("cells") : Names();
    Names cells = missing_from(all.cell_names, missing_from(all.cell_names, trained));
    if (cells.empty()) cells = all.cell_names;
    if (cells.size() < min_cells) {
      throw InputError(fmt::format("{}: explaining needs at least {} cell lines{}, but has {}",
                                   context_.input("--genotypes").name(), min_cells,
                                   cells.size() < all.cell_names.size() ? " of training" : "", cells.size()));
    }
    return {all_pairs(cells, drugs_), all.genotypes.select_rows(NameIndex(all.cell_names).find(cells)),
            all.fingerprints.select_rows(NameIndex(all.drug_names).find(drugs_)), all.unassayed};
  }

  const Model& model_;
  const Args& args_;
  const TermNames& terms_;
  cli::Context& context_;
  Names drugs_;
  std::map<std::string, std::string> names_;
  Data data_;  ///< Empty without genotypes.
  std::vector<std::vector<GeneEffect>> ranks_;
  std::vector<std::vector<Rlipp>> rlipp_;
};

void explain(const Args& args, cli::Context& context) {
  const Model model(context.read_model());
  const TermNames names = context.read_name_map_if_given("--term-names");
  ByDrug by_drug(model, args, names, context);
  const auto gmt = [&](bool leaves_only) {
    return [&, leaves_only](io::TsvWriter& out) {
      for (const GeneSet& set : term_sets(model.ontology(), leaves_only))
        write_gmt_row(out, set, called(names, set.name));
    };
  };
  std::map<std::string, cli::Context::Rows> tables{
      {"terms.tsv", [&](io::TsvWriter& out) { write_terms(out, model, names); }},
      {"genes.tsv", [&](io::TsvWriter& out) { write_genes(out, model); }},
      {"hierarchy.tsv", [&](io::TsvWriter& out) { write_ontology(out, model.ontology().links()); }},
      {"terms.gmt", gmt(false)},
      {"leaves.gmt", gmt(true)},
      {"stability.tsv", [&](io::TsvWriter& out) { write_stability(out, model); }},
      {"gene_groups.tsv", [&](io::TsvWriter& out) { write_gene_groups(out, model); }}};
  if (by_drug.can_rank()) tables["ranks.tsv"] = [&](io::TsvWriter& out) { by_drug.write_ranks(out); };
  if (by_drug.can_score_terms()) tables["rlipp.tsv"] = [&](io::TsvWriter& out) { by_drug.write_rlipp(out); };
  const std::string automatic = args.drugs.empty() ? "terms.tsv" : "ranks.tsv";
  const auto main = tables.find(args.table.empty() ? automatic : args.table);
  if (main == tables.end()) throw UsageError("this table of this model needs the cell lines' --genotypes");

  context.begin();
  state_evidence(model, context);
  context.finding(fmt::format("The model has {} terms and {} genes.", model.ontology().terms.size(),
                              genes_of(model.ontology().genes).size()));
  by_drug.report();
  draw_hierarchy(model.ontology(), names, context);
  for (const auto& [file, rows] : tables) context.keep(file, rows);
  context.write_main(main->second);
}

}  // namespace

void add_explain(cli::Tool& tool) {
  cli::Command& command =
      tool.command("explain", "List what survived, and rank genes and terms for each drug");
  auto& args = command.args<Args>();
  add_model_flag(command);
  command
      .option("--table", args.table, table_files,
              "What to print; --dir keeps them all. auto is terms, or with --drugs the genes' ranks")
      .may_change();
  command.option("--drugs", args.drugs, "A,B", "The drugs to rank genes and terms for; by default all");
  command.option("--top", args.top, cli::at_least(1), "Genes and terms to list for each drug");
  command.input("--term-names", "Lines of: term, name");
  command.input("--drug-names", "Lines of: drug, name");
  add_table_flags(command).help += "; RLIPP needs them";
  add_matching_flags(command, args.matching);
  command.outputs = {"explanation.tsv", "hierarchy.dot"};
  for (const auto& [word, file] : table_files) {
    if (!file.empty()) command.outputs.push_back(file);
  }
  command.run = [&](cli::Context& context) { explain(args, context); };
}

}  // namespace oncoloom::vnn
