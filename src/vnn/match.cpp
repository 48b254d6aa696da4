#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/vnn/model.hpp"

namespace oncoloom::vnn {
namespace {

/// A quiet tumour's exome still has a protein-changing mutation in about this share of its genes.
constexpr double least_mutation_rate = 0.004;

/// A MAF names only the genes that are mutated, so a small one cannot name many. This is how many of
/// `genes` it would name if its calls, or a quiet tumour's, fell on them evenly.
double expected_in_maf(const BinaryTable& maf, const Indices& columns) {
  const auto genes = static_cast<double>(columns.size());
  const double calls =
      compute::count_ones(maf.values.select(all_indices(maf.samples.size()), columns).words().flat());
  const double rate = std::max(calls / genes, least_mutation_rate * static_cast<double>(maf.samples.size()));
  return genes * -std::expm1(-rate);
}

/// Returns the model's genes that the table has no word on.
Indices check_coverage(const Names& genes, const Indices& columns, const BinaryTable& genotypes,
                       const Matching& matching, Monitor& monitor) {
  std::map<std::string_view, Indices> by_type;
  for (Index gene = 0; gene < genes.size(); ++gene) by_type[alteration_of(genes[gene])].push_back(gene);
  Indices unassayed;
  for (const auto& [type, wanted] : by_type) {
    Indices lacking = wanted;
    std::erase_if(lacking, [&](Index gene) { return columns[gene] != absent; });
    const bool in_maf = type.empty() && genotypes.unlisted_are_zero;
    const auto found = static_cast<double>(wanted.size() - lacking.size());
    const double expected =
        in_maf ? expected_in_maf(genotypes, pick(columns, wanted)) : static_cast<double>(wanted.size());
    const double coverage = std::min(1.0, found / expected);
    const std::string message = fmt::format(
        "{} has {} of the model's {} {}s{}: a coverage of {:.0f}%", genotypes.source, found, wanted.size(),
        type.empty() ? "gene" : type,
        in_maf ? fmt::format(", where a MAF of as many exomes would name about {:.0f}", expected) : "",
        100 * coverage);
    // Chance moves a small MAF's count a long way, but with no gene at all the names are probably wrong.
    const double allowance = in_maf && found > 0 ? std::sqrt(expected) : 0;
    if (found + allowance < matching.min_coverage * expected) {
      throw InputError(fmt::format("{}; it lacks {}", message, preview(pick(genes, lacking))),
                       found == 0 && !type.empty()
                           ? fmt::format("give them with --{}s", type)
                           : fmt::format("genes are matched by name, and this file has {}; to score it all "
                                         "the same, lower --min-coverage",
                                         preview(genotypes.features)));
    }
    monitor.note(message);
    if (!in_maf) unassayed.append_range(lacking);
  }
  std::ranges::sort(unassayed);
  monitor.dropped(fmt::format("genes of the model that {} lacks", genotypes.source), pick(genes, unassayed));
  return unassayed;
}

/// Throws InputError for the first pair whose cell line or drug, as `owners` has it, is not `known`.
template <class Known>
void require_known(const Pairs& pairs, const Indices& owners, const Names& names, Known known,
                   const std::string& expected, const std::string& hint) {
  const auto unknown = std::ranges::find_if_not(owners, known);
  if (unknown == owners.end()) return;
  const auto row = static_cast<std::size_t>(unknown - owners.begin());
  throw InputError(
      fmt::format("{}expected {}, found \"{}\"",
                  pairs.lines.empty() ? "" : fmt::format("{}:{}: ", pairs.source, pairs.lines[row]), expected,
                  names[*unknown]),
      hint);
}

BitMatrix match_drugs(const Model& model, const BinaryTable* fingerprints, const Pairs& pairs) {
  const Names& bits = model.description().bits;
  const bool has_branch = !bits.empty();
  const Names trained = model.drugs();
  const Indices by_name = NameIndex(trained).find(pairs.drug_names);
  if (fingerprints == nullptr || !has_branch) {
    if (trained.empty()) throw UsageError("this model needs --fingerprints");
    require_known(
        pairs, pairs.drugs, pairs.drug_names, [&](Index drug) { return by_name[drug] != absent; },
        "a drug that the model was trained on",
        has_branch ? "new drugs need --fingerprints"
                   : fmt::format("it has no drug branch, and knows {}", preview(trained, 2)));
    return {pairs.drug_names.size(), bits.size()};
  }
  const Indices rows = NameIndex(fingerprints->samples).find(pairs.drug_names);
  require_known(
      pairs, pairs.drugs, pairs.drug_names,
      [&](Index drug) { return rows[drug] != absent || by_name[drug] != absent; },
      "a drug of " + fingerprints->source, fmt::format("it has {}", preview(fingerprints->samples)));
  if (fingerprints->features.size() != bits.size()) {
    throw InputError(fmt::format("{}: expected fingerprints of {} bits, found {}", fingerprints->source,
                                 bits.size(), fingerprints->features.size()));
  }
  return fingerprints->aligned(rows, bits);
}

}  // namespace

Data match(const Model& model, const BinaryTable& genotypes, const BinaryTable* fingerprints, Pairs pairs,
           const Matching& matching, Monitor& monitor) {
  const Indices rows = NameIndex(genotypes.samples).find(pairs.cell_names);
  require_known(
      pairs, pairs.cells, pairs.cell_names, [&](Index cell) { return rows[cell] != absent; },
      "a cell line of " + genotypes.source, fmt::format("it has {}", preview(genotypes.samples)));
  BitMatrix drugs = match_drugs(model, fingerprints, pairs);
  const Indices columns = match_features(genotypes.features, model.ontology().genes);
  Indices unassayed = check_coverage(model.ontology().genes, columns, genotypes, matching, monitor);
  return {std::move(pairs), genotypes.values.select(rows, columns), std::move(drugs), std::move(unassayed)};
}

}  // namespace oncoloom::vnn
