#include "commands.hpp"
#include "oncoloom/cohort/associations.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/detect.hpp"

namespace oncoloom::cohort {
namespace {

struct Args {
  MatrixFlags matrix;
  std::string column;
};

/// Only the column that gives the groups.
Sheet read_groups(const std::string& name, const cli::Context& context) {
  const io::Source& source = context.input("--groups");
  const auto chosen = [&](const Labels& table) {
    if (name.empty() && table.features.size() > 1) {
      throw UsageError(fmt::format("{} has several columns: {}", table.source, preview(table.features, 8)),
                       "choose one with --column");
    }
    return Indices{name.empty() ? 0 : table.column(name)};
  };
  if (!io::is_maf(source)) {
    Sheet sheet = io::read_sheet(source, context.monitor());
    const Indices column = chosen(sheet);
    sheet.features = pick(sheet.features, column);
    sheet.columns = pick(sheet.columns, column);
    sheet.fields = pick(sheet.fields, column);
    return sheet;
  }
  const BinaryTable maf = context.read_binary("--groups");
  const Indices gene = chosen(maf);
  Sheet sheet{{maf.source, maf.samples, pick(maf.features, gene)}};
  Names& labels = sheet.columns.emplace_back().text;
  for (std::size_t i = 0; i < maf.samples.size(); ++i)
    labels.emplace_back(maf.values(i, gene[0]) ? "1" : "0");
  return sheet;
}

void report_on(const Comparisons& result, const FeatureTable& table, const std::string& title,
               cli::Context& context) {
  constexpr std::size_t most_figures = 4;
  constexpr std::size_t most_boxes = 40;
  const auto group_name = [&](Index group) { return title + " = " + result.groups[group]; };
  const Comparison& top = result.rows.front();
  if (std::isnan(top.p)) return;
  context.finding(fmt::format("{} has a median of {:.3g} in {} and {:.3g} in the rest ({}).",
                              table.features[top.feature], top.median_group, group_name(top.group),
                              top.median_rest, spell_p(top.p)));
  Indices drawn;
  for (const Comparison& row : result.rows) {
    if (drawn.size() == most_figures || std::isnan(row.p)) break;
    if (std::ranges::count(drawn, row.feature) > 0) continue;
    drawn.push_back(row.feature);
    Indices groups = all_indices(std::min(result.groups.size(), most_boxes));
    if (row.group >= groups.size()) groups.back() = row.group;
    const std::string& name = table.features[row.feature];
    context.figure(
        fmt::format("boxes_{}", drawn.size()),
        fmt::format("{} in {}.", name,
                    groups.size() < result.groups.size() ? "some of the groups" : "each group"),
        [&] {
          return svg(report::Boxes{name, cli::each(groups, group_name), cli::each(groups, [&](Index group) {
                                     return table.values(row.feature, result.members[group]);
                                   })});
        });
  }
  summarise(context, result.rows);
}

void run_compare(const Args& args, cli::Context& context) {
  const Sheet groups = read_groups(args.column, context);
  const FeatureTable table = args.matrix.read(context, groups.samples);
  context.begin();
  const Comparisons result = compare(table, groups, 0, context.monitor());

  report_on(result, table, groups.features[0], context);
  context.write_main([&](io::TsvWriter& out) {
    out.row("feature", "group", "n_group", "n_rest", "median_group", "median_rest", "u", "auroc", "p", "q");
    write_rows(out, result.rows, [&](io::TsvWriter& own, const Comparison& row) {
      own.row(table.features[row.feature], result.groups[row.group], row.n_group, row.n_rest,
              row.median_group, row.median_rest, row.u, row.auroc(), row.p, row.q);
    });
  });
}

}  // namespace

void add_compare(cli::Tool& tool) {
  cli::Command& command =
      tool.command("compare", "Compare each feature between groups, by the Mann-Whitney test");
  auto& args = command.args<Args>();
  args.matrix.add_to(command, "A numeric matrix");
  command.input("--labels,--groups", "A table with a row for each sample, or a MAF").required();
  command.option("--column", args.column, "NAME", "Its column, or gene, that gives the groups");
  command.outputs = {"comparisons.tsv"};
  command.run = [&](cli::Context& context) { run_compare(args, context); };
}

}  // namespace oncoloom::cohort
