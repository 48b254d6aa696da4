#include "oncoloom/cevae/estimate.hpp"

#include "commands.hpp"
#include "estimate_output.hpp"
#include "oncoloom/core/covariates.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::cevae {
namespace {

struct Args {
  Options options;
  Roles roles;
  std::string burden = "auto";
  std::string burden_column;

  [[nodiscard]] bool has_burden_file() const { return burden != "auto" && burden != "none"; }
  [[nodiscard]] bool treats() const { return !roles.treatment.empty(); }
};

void check(const Args& args, const cli::Context& context) {
  const bool treats = args.treats();
  if (context.has("--mutations") == context.has("--table")) {
    throw UsageError("give either --mutations, or --table with --treatment");
  }
  if (!treats && (context.has("--table") || !args.roles.proxies.empty() || !args.roles.ignore.empty())) {
    throw UsageError("--table, --proxies and --ignore need --treatment");
  }
  if (!args.burden_column.empty() && !args.has_burden_file())
    throw UsageError("--burden-column needs --burden FILE");
  if (treats && !args.options.genes.empty()) throw UsageError("give either --genes or --treatment");
  if (!context.has("--outcome") && (!treats || args.options.columns.empty())) {
    throw UsageError(treats ? "name the outcome with --column, or give --outcome" : "--outcome is required");
  }
}

Inputs read_mutations(cli::Context& context) {
  Inputs inputs{
      context.read_binary("--mutations", {.samples = io::possible_samples(context.input("--outcome"))})};
  inputs.outcomes = context.read_table<double>("--outcome", {.samples = inputs.mutations.samples});
  return inputs;
}

Inputs read_any_table(Roles roles, const Names& columns, cli::Context& context) {
  const io::Source& source = context.input(context.has("--table") ? "--table" : "--mutations");
  const Sheet table = io::read_sheet(source, context.monitor());
  roles.outcomes = columns;
  std::optional<Table<double>> outcomes;
  if (context.has("--outcome") && context.input("--outcome").fingerprint() != source.fingerprint()) {
    outcomes = context.read_table<double>("--outcome", {.samples = table.samples});
  } else if (columns.empty()) {
    throw UsageError("--outcome is the table itself", "name the outcome with --column");
  }
  return inputs_from_table(table, roles, std::move(outcomes), context.monitor());
}

Inputs read_inputs(const Args& args, cli::Context& context) {
  Monitor& monitor = context.monitor();
  const bool treats = args.treats();
  Inputs inputs =
      treats ? read_any_table(args.roles, args.options.columns, context) : read_mutations(context);
  if (args.has_burden_file()) {
    inputs.burden = read_burden(context.open("--burden", args.burden), args.burden_column, monitor);
  } else if (args.burden == "auto" && !treats) {
    inputs.burden = count_burden(inputs.mutations, monitor);
  }
  if (const auto covariates = context.read_sheet_if_given("--covariates")) {
    inputs.covariates = complete_cases(*covariates, monitor);
  }
  return inputs;
}

void add_network_flags(cli::Command& command, Options& options) {
  FitOptions& fit = options.fit;
  command
      .option("--leading", options.leading, cli::at_least(0),
              "In a scan, fit networks for the N smallest p; 0 for all")
      .may_change();
  command
      .option("--runs", options.runs, cli::between(0, 1e4),
              "Networks for each gene and outcome; 0 skips them")
      .may_change();
  command.option("--epochs", fit.epochs, cli::at_least(1), "Passes over the data");
  command.option("--batch", fit.batch, cli::at_least(1), "Samples in a step");
  command.option("--lr", fit.lr, cli::positive, "Adam's rate");
  command.option("--hidden", fit.architecture.hidden, cli::between(1, 10000), "Width of the hidden layers");
  command.option("--latent", fit.architecture.latent, cli::between(1, 1000),
                 "Dimensions of the hidden confounder");
}

}  // namespace

void add_estimate(cli::Tool& tool) {
  cli::Command& command = tool.command("estimate", "Estimate each gene's effect on each outcome");
  auto& args = command.args<Args>();
  Options& options = args.options;
  command.input("--mutations", "A 0/1 matrix or a MAF");
  command.input("--outcome", "A numeric table, such as the output of activity");
  command.input("--covariates", "A row for each sample: subtype, purity and the like");
  command.takes_matrices();
  command.option("--column", options.columns, "A,B", "The outcomes to use; all by default");
  command.option("--genes", options.genes, "A,B", "The genes to test; by default, scan the candidates");
  command.option("--candidates", options.candidates, cli::at_least(0),
                 "Scan the N most mutated genes; 0 for all");
  command.option("--min-rate", options.min_rate, cli::between(0, 1), "Scan only genes mutated in this share");
  cli::Flag& burden =
      command.option("--burden", args.burden, "auto|none|FILE",
                     "The mutation burden to adjust for: counted from --mutations, none, or a table or MAF");
  // A run knows a file by its content, so that it may move.
  burden.get = [&] { return args.has_burden_file() ? "FILE" : args.burden; };
  command.option("--burden-column", args.burden_column, "NAME", "The column of that table");
  command.input("--table", "In place of --mutations, any table with a row for each sample");
  command.option("--treatment", args.roles.treatment, "NAME[=VALUE]",
                 "Its 0/1 column, or one value against the rest");
  command.option("--proxies", args.roles.proxies, "A,B*",
                 "Its columns to adjust for; by default all the others");
  command.option("--ignore", args.roles.ignore, "A,B*", "Its columns not to adjust for");
  add_network_flags(command, options);
  command.paper_preset = [&] { options = Options::paper(); };
  command.outputs = {"effects.tsv", "runs.tsv", "samples.tsv"};
  command.has_units = true;

  command.run = [&](cli::Context& context) {
    check(args, context);
    const Inputs inputs = read_inputs(args, context);
    const bool treats = args.treats();
    Options asked = options;
    asked.described = context.keeps() ? genes_boxed : 0;
    if (treats) asked.genes = inputs.mutations.features;
    write_estimates(estimate(inputs, asked, context.scheduler()), treats, context);
  };
}

}  // namespace oncoloom::cevae
