#include "oncoloom/rinn/signatures.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/learn/cluster.hpp"

namespace oncoloom::rinn {
namespace {

struct Args {
  EnsembleFlags ensemble;
  std::size_t neighbours = 3;
};

constexpr std::size_t most_drawn = 60;

void keep_communities(const Ensemble& ensemble, const Signatures& found, const Random& random,
                      cli::Context& context) {
  const learn::Communities by_all = find_communities(found, found.genes.size(), random.derive("all"));
  const learn::Communities by_nearest = find_communities(found, 1, random.derive("nearest"));
  context.keep("communities.tsv", [&](io::TsvWriter& out) {
    out.row("gene", "community", "nearest_community", "pathways");
    for (std::size_t i = 0; i < found.genes.size(); ++i) {
      out.row(ensemble.inputs[found.genes[i]], fmt::format("community{}", by_all.of_node[i] + 1),
              fmt::format("community{}", by_nearest.of_node[i] + 1),
              listed(pick(ensemble.pathways.names, ensemble.pathways_of[found.genes[i]])));
    }
  });
  context.finding(fmt::format(
      "Louvain's method finds {} communities among all the neighbours (modularity {:.2f}), and {} among the "
      "nearest alone ({:.2f}).",
      std::ranges::max(by_all.of_node) + 1, by_all.modularity, std::ranges::max(by_nearest.of_node) + 1,
      by_nearest.modularity));
}

/// Each of the genes with the closest neighbours, linked to those.
std::string draw_neighbours(const Ensemble& ensemble, const Signatures& found) {
  std::vector<Neighbour> nearest = found.neighbours;
  std::erase_if(nearest, [](const Neighbour& one) { return one.rank > 1; });
  report::Graph graph;
  for (const Neighbour& one : pick(nearest, largest(cli::each(nearest, &Neighbour::cosine), most_drawn))) {
    graph.edges.push_back({ensemble.inputs[one.gene], ensemble.inputs[one.other], one.cosine < 0});
  }
  return svg(graph);
}

}  // namespace

std::string draw_signatures(const Archive& model, const Indices& genes, std::size_t most) {
  const auto strongest = [](const Matrix<double>& rows, std::size_t count) {
    std::vector<double> sums(rows.rows());
    for (std::size_t i = 0; i < rows.size(); ++i) sums[i / rows.cols()] += std::abs(rows.flat()[i]);
    Indices kept = largest(sums, count);
    std::ranges::sort(kept);
    return kept;
  };
  const Table<double> table =
      signatures_of(model, pick(genes, strongest(signatures_of(model, genes).values, most)));
  report::Heatmap heatmap{
      "Weight",
      table.samples,
      {},
      table.values.select(all_indices(table.samples.size()), strongest(table.values.transposed(), 100))};
  heatmap.tree = learn::average_tree(cosine_distances(table.values));
  return svg(heatmap);
}

void add_signatures(cli::Tool& tool) {
  cli::Command& command = tool.command("signatures", "Find the alterations whose weights are most alike");
  auto& args = command.args<Args>();
  args.ensemble.add_to(command, 3, false);
  command.option("--neighbours", args.neighbours, cli::at_least(1), "To list for each alteration");
  command.outputs = {"neighbours.tsv", "communities.tsv", "signatures.tsv"};

  command.run = [&](cli::Context& context) {
    const Ensemble ensemble = args.ensemble.read(context);
    const Random random = context.scheduler().random("signatures");
    const Signatures found = compare_signatures(ensemble, args.neighbours, random, context.monitor());
    const bool has_pathways = !std::isnan(found.p);
    if (has_pathways) {
      context.announce(
          fmt::format("{} of {} neighbours share a pathway, where chance gives {:.1f} (p = {:.2g}).",
                      found.hits, found.neighbours.size(), found.expected_hits, found.p));
    }
    if (context.keeps()) {
      keep_communities(ensemble, found, random, context);
      context.keep_table("signatures.tsv", signatures_of(ensemble.models.front(), found.genes), "gene");
    }
    context.figure(
        "signatures",
        "The best model's strongest signatures, over hidden units in layer order, clustered by average "
        "linkage on 1 − cosine.",
        [&] { return draw_signatures(ensemble.models.front(), found.genes, most_drawn); });
    context.figure("neighbours", "Alterations linked to their nearest neighbours.",
                   [&] { return draw_neighbours(ensemble, found); });
    context.write_main([&](io::TsvWriter& out) {
      out.row("gene", "rank", "neighbour", "cosine", "cosine_sd", "same_pathway");
      for (const Neighbour& one : found.neighbours) {
        out.row(ensemble.inputs[one.gene], one.rank, ensemble.inputs[one.other],
                static_cast<float>(one.cosine), static_cast<float>(one.cosine_sd),
                has_pathways ? static_cast<double>(one.same_pathway) : not_available);
      }
    });
  };
}

}  // namespace oncoloom::rinn
