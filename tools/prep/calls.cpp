#include "oncoloom/cohort/calls.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/compute/host.hpp"

namespace oncoloom::cohort {

void write_calls(cli::Context& context, const Calls& calls) {
  const std::string summary = fmt::format(
      "{} samples x {} genes, with {} ones and {} unknown", calls.samples.size(), calls.features.size(),
      compute::count_ones(calls.values.words().flat()), compute::count_ones(calls.unknown.words().flat()));
  context.monitor().note(summary);
  context.finding("The matrix has " + summary + ".");
  context.figure("genes", "The genes called in the most samples.", [&] {
    const Indices ones = calls.values.column_counts();
    const std::vector<double> counts(ones.begin(), ones.end());
    const Indices top = largest(counts, 15);
    return svg(report::Bars{"Samples", pick(calls.features, top), pick(counts, top)});
  });
  context.figure("samples", "How many genes are called in each sample.", [&] {
    report::Histogram histogram{"Genes called", "Samples"};
    for (std::size_t i = 0; i < calls.samples.size(); ++i) {
      histogram.values.push_back(compute::count_ones(calls.values.row(i)));
    }
    return svg(histogram);
  });
  context.write_main([&](io::TsvWriter& out) {
    out.table(calls, "sample", [&](std::size_t i, std::size_t j) {
      return calls.unknown(i, j) ? "NA" : calls.values(i, j) ? "1" : "0";
    });
  });
}

}  // namespace oncoloom::cohort
