#include "commands.hpp"
#include "oncoloom/cohort/associations.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::cohort {
namespace {

struct Args {
  MatrixFlags matrix;
  std::string column;
};

void run_compare(const Args& args, cli::Context& context) {
  const Sheet groups = io::read_sheet(context.input("--groups"), context.monitor());
  if (args.column.empty() && groups.features.size() > 1) {
    throw UsageError(fmt::format("{} has several columns: {}", groups.source, preview(groups.features, 8)),
                     "choose one with --column");
  }
  const Index column = args.column.empty() ? 0 : groups.column(args.column);
  const Table<double> table = args.matrix.read(context, groups.samples);
  context.begin();
  const Comparisons result = compare(table, groups, column, context.monitor());

  const auto group_name = [&](const std::string& level) { return groups.features[column] + " = " + level; };
  const Comparison& top = result.rows.front();
  context.finding(fmt::format("{} has a median of {:.3g} in {} and {:.3g} in the rest (p = {:.2g}).",
                              table.features[top.feature], top.median_group,
                              group_name(result.groups[top.group]), top.median_rest, top.p));
  Indices drawn;
  for (const Comparison& row : result.rows) {
    if (drawn.size() == 4 || std::ranges::count(drawn, row.feature) > 0) continue;
    drawn.push_back(row.feature);
    context.figure(
        fmt::format("boxes_{}", drawn.size()), table.features[row.feature] + " in each group.", [&] {
          return svg(report::Boxes{table.features[row.feature], cli::each(result.groups, group_name),
                                   cli::each(result.members, [&](const Indices& own) {
                                     return pick(table.values.column(row.feature), own);
                                   })});
        });
  }
  summarise(context, result.rows);
  context.write_main([&](io::TsvWriter& out) {
    out.row("feature", "group", "n_group", "n_rest", "median_group", "median_rest", "u", "auroc", "p", "q");
    for (const Comparison& row : result.rows) {
      out.row(table.features[row.feature], result.groups[row.group], row.n_group, row.n_rest,
              row.median_group, row.median_rest, row.u, row.u / static_cast<double>(row.n_group * row.n_rest),
              row.p, row.q);
    }
  });
}

}  // namespace

void add_compare(cli::Tool& tool) {
  cli::Command& command =
      tool.command("compare", "Compare each feature between groups, by the Mann-Whitney test");
  auto& args = command.args<Args>();
  args.matrix.add_to(command, "A numeric matrix");
  command.input("--groups", "A table with a row for each sample, or a MAF").required();
  command.option("--column", args.column, "NAME", "Its column, or gene, that gives the groups");
  command.outputs = {"comparisons.tsv"};
  command.run = [&](cli::Context& context) { run_compare(args, context); };
}

}  // namespace oncoloom::cohort
