#pragma once

#include <optional>

#include "oncoloom/cli/tool.hpp"
#include "oncoloom/loa/modules.hpp"

/// The flags and inputs that the subcommands share.
namespace oncoloom::loa {

/// --genotypes, --phenotypes and what says how to read them.
void add_cohort_flags(cli::Command& command, Trait& trait, bool needs_phenotypes);
void add_approaches_flag(cli::Command& command, std::vector<Approach>& approaches, std::string help);

struct StudyArgs {
  Options options;
  Names genes;
  Names regions;
  bool allow_empty = false;
};
/// The cohort's flags, --genes, and those that shape a network.
void add_study_flags(cli::Command& command, StudyArgs& args);

/// The phenotypes are read first, so that a slip in them shows before a long VCF is read.
class Inputs {
 public:
  Inputs(const cli::Command& command, cli::Context& context, const Trait& trait);

  /// Only `spans` are needed, if there are any, unless ancestry is to be inferred.
  [[nodiscard]] Cohort open(std::vector<io::Span> spans, bool file_order = false);
  /// Also reads the genes into `selection`.
  [[nodiscard]] Cohort open(const StudyArgs& args, Selection& selection);

 private:
  const cli::Command& command_;
  cli::Context& context_;
  std::unique_ptr<Sheet> phenotypes_;
  bool infers_ancestry_;
  std::optional<io::Genotypes> genotypes_;
};

}  // namespace oncoloom::loa
