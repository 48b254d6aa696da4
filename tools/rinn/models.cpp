#include <fmt/format.h>

#include <filesystem>

#include "commands.hpp"

// A search keeps its best model where any run does, and all that it refitted in a folder beside it.
namespace oncoloom::rinn {
namespace {

std::string ranked_model(std::size_t rank) { return fmt::format("models/{:02}.safetensors", rank); }

}  // namespace

void keep_models(cli::Context& context, std::vector<Archive> models) {
  if (models.empty()) return;
  for (std::size_t i = 0; i < models.size(); ++i) context.keep_model(models[i], ranked_model(i + 1));
  models.front().set_number("search.models", static_cast<double>(models.size()));
  context.keep_model(std::move(models.front()));
}

std::optional<std::string> beside_model(const cli::Context& context, const std::string& role,
                                        const std::string& name) {
  const std::filesystem::path model = context.input(role).name();
  const auto path = model.parent_path() / name;
  const bool in_run = model.filename() == cli::model_file && exists(model.parent_path() / "run.json");
  if (!in_run || !exists(path)) return std::nullopt;
  return path.string();
}

void EnsembleFlags::add_to(cli::Command& command, std::size_t most, bool needs_genes) {
  top = most;
  command.inputs("--model", "The --dir of a search or of trainings, or model files; best first").required();
  command.option("--top", top, cli::at_least(1), "Read the first N models");
  command.input("--genes", "The alterations to read: pathways as a GMT file, or a list").is_required =
      needs_genes;
}

Ensemble EnsembleFlags::read(cli::Context& context) const {
  std::vector<Archive> models;
  for (std::size_t i = 0; models.size() < top && context.has(cli::numbered_role("--model", i)); ++i) {
    const std::string role = cli::numbered_role("--model", i);
    const Archive& best = models.emplace_back(context.read_model(role));
    const std::size_t count = best.texts.contains("search.models") ? best.count("search.models") : 1;
    for (std::size_t rank = 2; rank <= count && models.size() < top; ++rank) {
      const auto path = beside_model(context, role, ranked_model(rank));
      if (!path) break;
      const std::string ranked_role = fmt::format("{}, rank {}", role, rank);
      context.open(ranked_role, *path);
      models.push_back(context.read_model(ranked_role));
    }
  }
  const auto sets = context.has("--genes") ? io::read_gene_sets(context.input("--genes"), context.monitor())
                                           : std::vector<GeneSet>();
  return {std::move(models), sets, context.monitor()};
}

void add_cut(cli::Command& command, Cut& cut) {
  command.option("--threshold", cut.threshold, cli::not_negative,
                 "The least |weight| of an edge; auto is 0.1, unless --edges is given");
  command.option("--edges", cut.edges, cli::at_least(1),
                 "The most edges into hidden nodes; auto is 300 for weights, unless --threshold is given");
}

}  // namespace oncoloom::rinn
