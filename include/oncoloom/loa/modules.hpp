#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oncoloom/loa/carriers.hpp"
#include "oncoloom/loa/cohort.hpp"
#include "oncoloom/loa/genes.hpp"
#include "oncoloom/stats/contingency.hpp"

namespace oncoloom::io {
class Spool;
}

namespace oncoloom::loa {

enum class Approach : unsigned char {
  blocks,    ///< Variants that are carried together, and pairs of such blocks.
  lcw_sg,    ///< Random walks and SkipGram.
  gmf_nmf,   ///< Non-negative factorisation of exp(LOA).
  gmf_pca,   ///< Principal components of LOA.
  ctrl_gla,  ///< The gene as one module.
  ctrl_inv,  ///< Each variant alone.
};
/// In the enum's order.
inline constexpr std::array<std::string_view, 6> approach_names = {"blocks",  "lcw-sg",   "gmf-nmf",
                                                                   "gmf-pca", "ctrl-gla", "ctrl-inv"};
[[nodiscard]] inline std::string name_of(Approach approach) {
  return std::string(approach_names[static_cast<std::size_t>(approach)]);
}

/// Of the training p that accepts a module, the held-out p that reproduces it, and the q of a discovery.
inline constexpr double significance = 0.05;

enum class Split : unsigned char {
  random,
  alternate,  ///< Every second sample in the genotype file's order trains.
};

struct Options {
  Trait trait;
  std::vector<Approach> approaches = {Approach::blocks,  Approach::lcw_sg,   Approach::gmf_nmf,
                                      Approach::gmf_pca, Approach::ctrl_gla, Approach::ctrl_inv};
  Split split = Split::random;
  Allele allele = Allele::alt;
  /// Added to both Jaccard indices, most of which are zero.
  double epsilon = 0.01;
  /// Variants with a smaller share of training carriers are left out, as are those with none.
  double min_freq = 0;
  std::size_t max_modules = 10;
  /// A larger gene gets no network, which takes 4 bytes x variants squared.
  std::size_t max_variants = 20000;
  /// In gigabytes, if the run is to take less than the job may use. A thread waits until its gene fits.
  std::optional<double> memory;

  [[nodiscard]] static Options paper() {
    Options options{.trait = {.strata = "none"}};
    std::erase(options.approaches, Approach::blocks);
    return options;
  }
};

/// A module's test in some samples: are the active ones more often cases?
struct Association {
  Index active_cases = 0;
  Index active_controls = 0;
  double p = 1;
};

/// Which variants make up a module.
struct Definition {
  Approach approach{};
  Index number = 0;  ///< Within its gene and approach, from 1.
  Index first = 0;   ///< Where it starts in its gene's `members`.
  Index size = 0;
  Index second = 0;  ///< Where the second of a pair of blocks starts within it; otherwise `size`.

  [[nodiscard]] std::span<const Index> in(const Indices& members) const {
    return std::span(members).subspan(first, size);
  }
};

struct Module : Definition {
  /// The modules were learnt from these labels, so this p only selects.
  Association training;
  Association test;
  /// Over the accepted modules of its approach; NaN if this one is not accepted.
  double q = not_available;
  stats::OddsRatio odds_ratio;  ///< In the test half.

  [[nodiscard]] bool accepted() const { return training.p < significance; }
  [[nodiscard]] bool discovered() const { return q < significance; }
};

struct UsedVariant {
  Index variant = 0;    ///< Of the genotypes.
  Index carriers = 0;   ///< In the training half.
  bool of_ref = false;  ///< Whether it is REF that is counted.
};

struct GeneModules {
  std::string name;
  std::vector<UsedVariant> variants;
  Indices members;  ///< Positions in `variants`, module after module.
  std::vector<Module> modules;
};

struct Summary {
  Approach approach{};
  std::size_t candidates = 0;
  std::size_t accepted = 0;
  std::size_t reproduced = 0;
  std::size_t discoveries = 0;
};

/// Every gene's modules. They take over 100 bytes a variant, so they wait under TMPDIR.
class GeneResults {
 public:
  explicit GeneResults(std::size_t genes);

  void set(std::size_t g, const GeneModules& gene);
  /// Finds an approach's q-values. It comes after the last set(), and before the first look at a gene.
  Summary conclude(Approach approach);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// Any number of threads may call this at once.
  [[nodiscard]] GeneModules operator[](std::size_t g) const;

 private:
  struct Entry {
    std::string name;
    std::size_t offset, variants, members, modules;
  };
  /// An approach's modules: the held-out p of the accepted ones, and their q.
  struct Family {
    std::size_t candidates = 0;
    std::vector<double> p, q;
  };

  std::shared_ptr<io::Spool> spool_;
  std::vector<Entry> entries_;
  std::array<Family, approach_names.size()> families_;
};

struct Result {
  GeneResults genes;  ///< In genome order.
  std::vector<Summary> summaries;
  /// The median held-out chi-square of single variants, over that of chance; NaN if too few are common.
  double inflation = not_available;
  Participants participants;
  std::vector<bool> trains;  ///< For each sample of the genotypes.
};

/// Learns each gene's modules on one half of the samples, and tests them on the other.
[[nodiscard]] Result find_modules(const Cohort& cohort, const Selection& selection, const Options& options,
                                  run::Scheduler& scheduler);

}  // namespace oncoloom::loa
