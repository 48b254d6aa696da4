#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "oncoloom/io/genotypes.hpp"
#include "oncoloom/loa/halves.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::loa {

enum class Approach : unsigned char {
  lcw_sg,    ///< Random walks and SkipGram.
  gmf_nmf,   ///< Non-negative factorisation of exp(LOA).
  gmf_pca,   ///< Principal components of LOA.
  ctrl_gla,  ///< The gene as one module.
  ctrl_inv,  ///< Each variant alone.
};
/// In the enum's order.
inline constexpr std::array<std::string_view, 5> approach_names = {"lcw-sg", "gmf-nmf", "gmf-pca", "ctrl-gla",
                                                                   "ctrl-inv"};

/// How the phenotype column marks controls and cases.
enum class Coding : unsigned char { automatic, zero_one, one_two };

struct Options {
  std::string column;
  Coding coding = Coding::automatic;
  std::vector<Approach> approaches = {Approach::lcw_sg, Approach::gmf_nmf, Approach::gmf_pca,
                                      Approach::ctrl_gla, Approach::ctrl_inv};
  /// "auto" infers ancestry from the genotypes; "none" does not stratify, so that ancestry alone can make
  /// modules significant; anything else names a column of the phenotypes.
  std::string strata = "auto";
  Split split = Split::random;
  /// Added to both Jaccard indices, most of which are zero.
  double epsilon = 0.01;
  /// Variants with a smaller share of training carriers are left out, as are those with none.
  double min_freq = 0;
  std::size_t max_modules = 10;
  /// A larger gene gets only the two controls, since a network takes 4 bytes x variants squared.
  std::size_t max_variants = 20000;

  [[nodiscard]] static Options paper() { return {.strata = "none"}; }
};

/// A module's test in one half: are its active samples more often cases?
struct Association {
  Index active_cases = 0;
  Index active_controls = 0;
  double p = 1;
};

struct Module {
  Approach approach{};
  Index gene = 0;    ///< In Result::genes.
  Index number = 0;  ///< Within its gene and approach, from 1.
  Indices variants;  ///< In the genotypes.
  /// The modules were learnt from these labels, so this p only selects.
  Association training;
  Association test;
  /// Over the accepted modules of its approach; NaN if this one is not accepted.
  double q = not_available;
  stats::OddsRatio odds_ratio;  ///< In the test half.

  [[nodiscard]] bool accepted() const { return training.p < 0.05; }
  [[nodiscard]] bool reproduced() const { return accepted() && test.p < 0.05; }
};

struct Summary {
  Approach approach{};
  std::size_t candidates = 0;
  std::size_t accepted = 0;
  std::size_t reproduced = 0;
  std::size_t discoveries = 0;  ///< With q below 0.05.
};

struct Result {
  Names genes;
  std::vector<Module> modules;  ///< By gene in genome order, then by approach.
  std::vector<Summary> summaries;
  Participants participants;
  Names strata;  ///< Their names, by number.
};

/// Learns each gene's modules on one half of the samples, and tests them on the other.
[[nodiscard]] Result find_modules(const io::Genotypes& genotypes, std::vector<io::GeneRegion> regions,
                                  const Sheet& phenotypes, const Options& options, run::Scheduler& scheduler);

}  // namespace oncoloom::loa
