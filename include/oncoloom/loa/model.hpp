#pragma once

#include "oncoloom/loa/modules.hpp"

namespace oncoloom::loa {

/// The accepted modules of a study, with what it takes to find their variants in another cohort.
struct Model {
  struct Saved : Definition {
    Index gene = 0;
    double q = not_available;
    double odds_ratio = not_available;
  };

  Model(const Result& result, const io::Genotypes& genotypes);
  explicit Model(const Archive& archive);
  [[nodiscard]] Archive archive() const;

  /// Keeps the modules of these approaches with a q of at most `max_q`.
  void keep(const std::vector<Approach>& approaches, double max_q);
  /// Spans that hold the modules' variants; none if the place of one is unknown.
  [[nodiscard]] std::vector<io::Span> spans() const;

  io::Variants variants;  ///< In no order. Their ALT is the allele that is counted.
  Indices carriers;       ///< For each, in the training half.
  Index training_samples = 0;
  Names genes;
  Indices members;  ///< Positions in `variants`, module after module.
  std::vector<Saved> modules;
  std::string cohort;  ///< The digest_of() the study's participants.
};

/// One number for all the ids and their statuses. It tells nothing about any one of them.
[[nodiscard]] std::string digest_of(const Participants& participants, const io::Genotypes& genotypes);

}  // namespace oncoloom::loa
