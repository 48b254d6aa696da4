#include "oncoloom/cohort/calls.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/compute/host.hpp"

namespace oncoloom::cohort {
namespace {

using namespace std::string_view_literals;

void write_row(io::TsvWriter& out, const Calls& calls, std::size_t i) {
  const std::size_t genes = calls.features.size();
  out.cell(calls.samples[i]);
  if (compute::count_ones(calls.unknown.row(i)) == 0) {
    out.bits(calls.values.row(i), genes);
  } else {
    for (std::size_t j = 0; j < genes; ++j)
      out.cell(calls.unknown(i, j) ? "NA"sv : calls.values(i, j) ? "1"sv : "0"sv);
  }
  out.end_row();
}

}  // namespace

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
    out.header(calls, "sample");
    out.rows(calls.samples.size(), [&](io::TsvWriter& row, std::size_t i) { write_row(row, calls, i); });
  });
}

}  // namespace oncoloom::cohort
