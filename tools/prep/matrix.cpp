#include "oncoloom/cohort/matrix.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::cohort {
namespace {

struct Args {
  MatrixOptions options;
  bool gather = false;
  bool transpose = false;
  std::string column;
};

/// Without a map, a sample is named after its file, less the endings that only say what the file is.
std::string sample_name(const io::Source& source, const NameMap& names) {
  std::filesystem::path file = std::filesystem::path(source.name()).filename();
  if (!names.empty()) {
    const auto found = names.find(names.contains(source.name()) ? source.name() : file.string());
    if (found == names.end()) {
      throw InputError(fmt::format("--names does not have the file {}", file.string()));
    }
    return found->second;
  }
  const Names endings{".gz",     ".tsv",   ".txt",   ".csv", ".tab",     ".out",
                      ".counts", ".count", ".htseq", ".sf",  ".results", ".genes"};
  while (std::ranges::count(endings, file.extension().string()) > 0) file = file.stem();
  return file;
}

Table<double> read_input(const Args& args, const cli::Context& context) {
  const std::vector<io::Source> files = context.inputs("FILE");
  if (!args.gather) {
    if (files.size() > 1 || context.has("--names") || !args.column.empty()) {
      throw UsageError("several files, --names and --column need --gather");
    }
    return context.read_table<double>(
        "FILE", {.samples = args.options.samples, .features = args.options.features, .keep_repeats = true});
  }
  const NameMap names = context.read_name_map_if_given("--names");
  return gather(
      cli::each(files, [&](const io::Source& file) { return sample_name(file, names); }),
      cli::each(files, &io::Source::name),
      [&](std::size_t i, const Names& expected) {
        return io::read_sample_file(files[i], args.column, expected, context.monitor());
      },
      context.monitor());
}

void run_matrix(Args& args, cli::Context& context) {
  args.options.samples = context.read_names_if_given("--sample-list", io::Listing::samples);
  args.options.features = context.read_names_if_given("--feature-list", io::Listing::features);
  args.options.rename = context.read_name_map_if_given("--rename");
  const Table<double> table = transform(read_input(args, context), args.options, context.monitor());

  context.finding(
      fmt::format("The matrix has {} samples and {} features.", table.samples.size(), table.features.size()));
  cli::draw_values(context, table.values, "Value");
  context.write_main([&](io::TsvWriter& out) {
    out.write_exactly();
    if (args.transpose) {
      out.table({.samples = table.features, .features = table.samples}, "feature",
                [&](std::size_t feature, std::size_t sample) { return table.values(sample, feature); });
    } else {
      out.table(table);
    }
  });
}

}  // namespace

void add_matrix(cli::Tool& tool) {
  cli::Command& command =
      tool.command("matrix", "Write any matrix as samples x features; steps apply in the order listed");
  auto& args = command.args<Args>();
  MatrixOptions& options = args.options;
  command.inputs("FILE", "A matrix; with --gather, a file for each sample").required();
  command.takes_matrices();
  command.toggle("--gather", args.gather, "Make one matrix of files with a sample each");
  command.option("--column", args.column, "NAME", "With --gather: the values to take; by default the counts");
  command.input("--names", "With --gather: file names and sample ids, or the GDC's sample sheet");
  command.input("--sample-list", "Keep these samples");
  command.toggle("--tumours", options.tumours, "Keep one tumour of each TCGA patient");
  command.input("--rename", "Old and new names of features, or HGNC's table");
  command.toggle("--merge-repeats", options.merge_repeats,
                 "Leave one feature of each name; --rename implies it");
  command.option("--normalise", options.normalise,
                 cli::Choices<Normalise>{
                     {"none", Normalise::none}, {"cpm", Normalise::cpm}, {"z-score", Normalise::z_score}},
                 "Counts per million; or z-scores, which come last");
  command.input("--feature-list", "Keep these features");
  command.option("--max-missing", options.max_missing, cli::between(0, 1),
                 "Drop features with a larger share missing");
  command.option("--min-mean", options.min_mean, cli::between(-1e38, 1e38),
                 "Drop features with a lower mean; auto drops none");
  command.toggle("--log", options.log, "Take log2(x + 1)");
  command.option("--top-variance", options.top_variance, cli::at_least(0),
                 "Keep the N most variable features; 0 for all");
  command.option(
      "--impute", options.impute,
      cli::Choices<Impute>{
          {"none", Impute::none}, {"mean", Impute::mean}, {"median", Impute::median}, {"zero", Impute::zero}},
      "Fill in each feature's missing values");
  command.toggle("--transpose", args.transpose, "Write features in rows");
  command.outputs = {"matrix.tsv"};
  command.run = [&](cli::Context& context) { run_matrix(args, context); };
}

}  // namespace oncoloom::cohort
