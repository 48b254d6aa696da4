#pragma once

#include <string>
#include <vector>

#include "oncoloom/io/genotypes.hpp"
#include "oncoloom/run/scheduler.hpp"

namespace oncoloom::loa {

struct Cohort {
  const io::Genotypes& genotypes;
  const Sheet* phenotypes = nullptr;  ///< Without them, everyone counts as a control of one stratum.
  std::vector<bool> kept;             ///< For each sample of the genotypes; empty keeps all.
};

/// How the phenotype column marks controls and cases.
enum class Coding : unsigned char { automatic, zero_one, one_two };

struct Trait {
  std::string column;
  Coding coding = Coding::automatic;
  /// "auto" infers ancestry from the genotypes; "none" does not stratify, so that ancestry alone can make
  /// modules significant; anything else names a column of the phenotypes.
  std::string strata = "auto";

  [[nodiscard]] bool names_strata() const { return strata != "auto" && strata != "none"; }
};

/// The samples that take part, in id order.
struct Participants {
  Indices columns;  ///< Where each is in the genotypes.
  std::vector<bool> is_case;
  Indices strata;  ///< Among `stratum_names`.
  Names stratum_names;
};

/// Throws InputError if the phenotypes lack the trait's columns, or code it unclearly.
void check_trait(const Sheet& phenotypes, const Trait& trait);

/// The kept, genotyped samples with a phenotype and a stratum.
[[nodiscard]] Participants enrol(const Cohort& cohort, const Trait& trait, run::Scheduler& scheduler);

}  // namespace oncoloom::loa
