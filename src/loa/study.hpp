#pragma once

#include "loa/halves.hpp"

namespace oncoloom::loa {

/// One gene's genotypes.
struct GeneData {
  std::string name;
  Carriers read;
  std::array<Indices, 2> carriers;  ///< For each half, of each row.
  Indices kept;                     ///< The rows that are well called, and common enough in training.
};

/// What every gene's analysis shares.
struct Study {
  Study(const Cohort& cohort, const Options& given, run::Scheduler& scheduler);

  [[nodiscard]] GeneData read(const Gene& gene) const;
  [[nodiscard]] const Half& training() const { return halves[0]; }

  const Options& options;
  Monitor& monitor;  ///< The whole run's.
  Participants participants;
  Indices layout;
  std::array<Half, 2> halves;
  CarrierReader reader;
};

inline constexpr std::string_view genes_task = "analysing genes";

/// The id of a gene's unit of work, from which its random stream comes.
[[nodiscard]] inline std::string unit_id(const Gene& gene) { return "modules in " + gene.name; }

}  // namespace oncoloom::loa
