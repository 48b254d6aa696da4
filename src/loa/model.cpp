#include "oncoloom/loa/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace oncoloom::loa {
namespace {

/// The columns of the tensor "modules".
enum Column : unsigned char { of_approach, of_gene, of_number, of_size, of_first_block, width };

}  // namespace

std::string digest_of(const Participants& participants, const io::Genotypes& genotypes) {
  Random digest(0);
  for (std::size_t i = 0; i < participants.columns.size(); ++i) {
    digest =
        digest.derive(genotypes.samples[participants.columns[i]]).derive(participants.is_case[i] ? "1" : "0");
  }
  return fmt::format("{:016x}", digest.next());
}

Model::Model(const Result& result, const io::Genotypes& genotypes)
    : training_samples(static_cast<Index>(std::count(result.trains.begin(), result.trains.end(), true))),
      cohort(digest_of(result.participants, genotypes)) {
  for (std::size_t g = 0; g < result.genes.size(); ++g) {
    const GeneModules gene = result.genes[g];
    Indices saved_as(gene.variants.size(), absent);
    for (const Module& module : gene.modules) {
      if (!module.accepted()) continue;
      if (genes.empty() || genes.back() != gene.name) genes.push_back(gene.name);
      modules.push_back({module, static_cast<Index>(genes.size() - 1), module.q, module.odds_ratio.estimate});
      modules.back().first = static_cast<Index>(members.size());
      for (const Index v : module.in(gene.members)) {
        if (saved_as[v] == absent) {
          saved_as[v] = static_cast<Index>(variants.size());
          io::Variant variant = genotypes.variants()[gene.variants[v].variant];
          if (gene.variants[v].of_ref) {  // an unknown allele becomes "-", so that the two still differ
            variant.alt = std::exchange(variant.ref, variant.alt.empty() ? "-" : variant.alt);
          }
          variants.add(variant);
          carriers.push_back(gene.variants[v].carriers);
        }
        members.push_back(saved_as[v]);
      }
    }
  }
}

Archive Model::archive() const {
  Archive archive;
  const std::array<Names*, 5> lists{&archive.lists["variants"], &archive.lists["aliases"],
                                    &archive.lists["chromosomes"], &archive.lists["other_alleles"],
                                    &archive.lists["counted_alleles"]};
  Matrix<double> positions(1, variants.size());
  for (std::size_t v = 0; v < variants.size(); ++v) {
    const io::Variant variant = variants[v];
    const std::array parts{variant.id, variant.alias, variant.chromosome, variant.ref, variant.alt};
    for (std::size_t i = 0; i < parts.size(); ++i) lists[i]->emplace_back(parts[i]);
    positions(0, v) = static_cast<double>(variant.position);
  }
  Matrix<Index> definitions(modules.size(), width);
  Matrix<double> evidence(modules.size(), 2);
  for (std::size_t m = 0; m < modules.size(); ++m) {
    const Saved& module = modules[m];
    std::ranges::copy(std::array{static_cast<Index>(module.approach), module.gene, module.number, module.size,
                                 module.second},
                      definitions.row(m).begin());
    std::ranges::copy(std::array{module.q, module.odds_ratio}, evidence.row(m).begin());
  }
  archive.lists["genes"] = genes;
  archive.lists["approaches"] = Names(approach_names.begin(), approach_names.end());
  archive.arrays["positions"] = std::move(positions);
  archive.arrays["carriers"] = as_row(carriers);
  archive.arrays["members"] = as_row(members);
  archive.arrays["modules"] = std::move(definitions);
  archive.arrays["evidence"] = std::move(evidence);
  archive.set_number("training_samples", training_samples);
  archive.texts["cohort"] = cohort;
  return archive;
}

Model::Model(const Archive& archive)
    : training_samples(archive.count("training_samples")),
      genes(archive.list("genes")),
      cohort(archive.text("cohort")) {
  if (training_samples == 0) archive.reject("training_samples");
  carriers = archive.indices("carriers", std::size_t{training_samples} + 1);
  if (std::ranges::count(carriers, 0) > 0) archive.reject("carriers");
  const auto& positions = archive.array<double>("positions", 1, carriers.size());
  const auto list = [&](const char* name) {
    if (archive.list(name).size() != carriers.size()) archive.reject(name);
    return &archive.list(name);
  };
  const std::array texts{list("chromosomes"), list("variants"), list("other_alleles"),
                         list("counted_alleles"), list("aliases")};
  for (std::size_t v = 0; v < carriers.size(); ++v) {
    if (std::isnan(positions(0, v)) || std::abs(positions(0, v)) > 0x1p53) archive.reject("positions");
    variants.add({(*texts[0])[v], static_cast<std::int64_t>(positions(0, v)), (*texts[1])[v], (*texts[2])[v],
                  (*texts[3])[v], (*texts[4])[v]});
  }
  members = archive.indices("members", carriers.size());
  const auto& definitions = archive.array<Index>("modules", {}, width);
  const auto& evidence = archive.array<double>("evidence", definitions.rows(), 2);
  Indices gene_of(carriers.size(), absent);  // genes are scored at once, so no two may share an entry
  for (std::size_t m = 0, first = 0; m < definitions.rows(); first += definitions(m++, of_size)) {
    const std::span<const Index> row = definitions.row(m);
    if (row[of_approach] >= approach_names.size() || row[of_gene] >= genes.size() ||
        row[of_first_block] == 0 || row[of_first_block] > row[of_size] ||
        first + row[of_size] > members.size() || (m > 0 && row[of_gene] < modules.back().gene) ||
        (row[of_first_block] < row[of_size] && static_cast<Approach>(row[of_approach]) != Approach::blocks)) {
      archive.reject("modules");
    }
    for (const Index v : std::span(members).subspan(first, row[of_size])) {
      if (gene_of[v] != absent && gene_of[v] != row[of_gene]) archive.reject("members");
      gene_of[v] = row[of_gene];
    }
    modules.push_back({{static_cast<Approach>(row[of_approach]), row[of_number], static_cast<Index>(first),
                        row[of_size], row[of_first_block]},
                       row[of_gene],
                       evidence(m, 0),
                       evidence(m, 1)});
  }
}

void Model::keep(const std::vector<Approach>& approaches, double max_q) {
  std::erase_if(modules, [&](const Saved& module) {
    return std::ranges::count(approaches, module.approach) == 0 || module.q > max_q;
  });
}

std::vector<io::Span> Model::spans() const {
  constexpr std::int64_t near = 100000;  // reading on is quicker than seeking
  std::vector<io::Span> all;
  for (const Saved& module : modules) {
    for (const Index v : module.in(members)) {
      const io::Variant variant = variants[v];
      if (variant.chromosome.empty()) return {};
      const std::int64_t first = variant.position / near * near;
      if (all.empty() || all.back().first != first || all.back().chromosome != variant.chromosome) {
        all.push_back({std::string(variant.chromosome), first, first + near - 1});
      }
    }
  }
  return all;
}

}  // namespace oncoloom::loa
