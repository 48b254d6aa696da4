#pragma once

#include "oncoloom/cli/tool.hpp"
#include "oncoloom/rinn/graph.hpp"
#include "oncoloom/rinn/setting.hpp"
#include "oncoloom/rinn/study.hpp"

namespace oncoloom::rinn {

void add_train(cli::Tool& tool);
void add_predict(cli::Tool& tool);
void add_search(cli::Tool& tool);
void add_evaluate(cli::Tool& tool);
void add_signatures(cli::Tool& tool);
void add_graph(cli::Tool& tool);
void add_shared_nodes(cli::Tool& tool);
void add_simulate(cli::Tool& tool);

// What the commands that train share.

inline constexpr cli::Range layers_range = cli::between(1, 100);
inline constexpr cli::Range hidden_range = cli::between(1, 10000);
inline constexpr const char* roles_file = "samples.tsv";
[[nodiscard]] cli::Choices<Arch> arch_choices();
[[nodiscard]] cli::Choices<compute::Activation> activation_choices();
void add_inputs(cli::Command& command);
void add_start_and_end(cli::Command& command, Setting& setting);
[[nodiscard]] Inputs read_inputs(const cli::Context& context);
void keep_roles(cli::Context& context, const Names& samples, const Names& roles);
/// The network comes first among `models`.
void draw_scores(cli::Context& context, const std::vector<Score>& models, const std::vector<Score>& genes);
void write_scores(cli::Context& context, const std::vector<Score>& models);

// What the commands that read models share.

void keep_models(cli::Context& context, std::vector<Archive> models);
/// The path of a file of the run that a model is from, if it is there.
[[nodiscard]] std::optional<std::string> beside_model(const cli::Context& context, const std::string& role,
                                                      const std::string& name);

/// --model, --top and --genes.
struct EnsembleFlags {
  void add_to(cli::Command& command, std::size_t most, bool needs_genes);
  [[nodiscard]] Ensemble read(cli::Context& context) const;

  std::size_t top = 0;
};
void add_cut(cli::Command& command, Cut& cut);
/// The `most` of `genes` with the largest weights.
[[nodiscard]] std::string draw_signatures(const Archive& model, const Indices& genes, std::size_t most);

/// Names as one cell of a table.
[[nodiscard]] inline std::string listed(const Names& names) {
  return names.empty() ? "NA" : cli::joined(names, ",");
}

}  // namespace oncoloom::rinn
