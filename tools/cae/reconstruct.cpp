#include "oncoloom/cae/reconstruct.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cae {
namespace {

void report_on(const Reconstruction& result, const Table<float>& cohort, std::size_t k,
               cli::Context& context) {
  std::vector<double> known = agreement(result, cohort);
  context.finding(fmt::format("{} features of {} samples were rebuilt from a panel of {}.",
                              result.profiles.features.size(), result.profiles.samples.size(), k));
  context.keep("agreement.tsv", [&](io::TsvWriter& out) {
    out.row("feature", "pearson");
    for (std::size_t j = 0; j < result.checked.size(); ++j)
      out.row(result.profiles.features[result.checked[j]], known[j]);
  });
  cli::draw_values(context, result.profiles.values, "Rebuilt value");
  std::erase_if(known, [](double r) { return std::isnan(r); });
  if (known.empty()) return;
  context.finding(
      fmt::format("{} features outside the panel were measured too. Their median correlation with the "
                  "rebuilt values is {:.2f}.",
                  known.size(), stats::quantile(known, 0.5)));
  context.figure("agreement", "Measured against rebuilt values, for each feature outside the panel.",
                 [&] { return svg(report::Histogram{"Pearson's correlation", "Features", known}); });
}

}  // namespace

void add_reconstruct(cli::Tool& tool) {
  cli::Command& command = tool.command("reconstruct", "Impute the whole profile of samples from their panel");
  auto& any_scale = command.args<bool>();
  command.input("--model", "From select: its --dir, or the model in it").required();
  command.input("--matrix", "The panel's values, in the units that select was given").required();
  command.takes_matrices();
  command.toggle("--any-scale", any_scale, "Accept values far outside the training samples' range");
  command.outputs = {"profiles.tsv", "agreement.tsv"};

  command.run = [&](cli::Context& context) {
    const Archive model = context.read_model();
    const auto cohort = context.read_table<float>("--matrix", {.features = model.list("features")});
    context.begin();
    const Reconstruction result = reconstruct(model, cohort, any_scale, context.monitor());
    if (context.keeps()) report_on(result, cohort, model.list("panel").size(), context);
    context.write_main([&](io::TsvWriter& out) { out.table(result.profiles); });
  };
}

}  // namespace oncoloom::cae
