#include <fmt/format.h>

#include <cmath>

#include "io/maf.hpp"
#include "oncoloom/cevae/inputs.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/tables.hpp"

namespace oncoloom::cevae {
namespace {

Index burden_column(const Sheet& sheet) {
  if (sheet.features.size() == 1) return 0;
  // Counts before rates, since only a count can leave out the tested gene.
  for (const std::string_view usual :
       {"burden", "nmutations", "mutationcount", "mutations", "total", "tmb", "tmbnonsynonymous"}) {
    for (const Index col : order_by_name(sheet.features)) {
      if (keyword(sheet.features[col]) == usual) return col;
    }
  }
  throw InputError(fmt::format("{}: which of {} is the burden?", sheet.source, preview(sheet.features, 8)),
                   "name it with --burden-column");
}

}  // namespace

Burden count_burden(const BinaryTable& mutations, Monitor& monitor) {
  Burden burden{{mutations.source, mutations.samples}};
  for (std::size_t i = 0; i < mutations.samples.size(); ++i) {
    burden.values.push_back(compute::count_ones(mutations.values.row(i)));
  }
  monitor.note(fmt::format("adjusting for the mutation burden, counted over the {} genes of {}",
                           mutations.features.size(), mutations.source));
  return burden;
}

Burden read_burden(const io::Source& source, const std::string& column, Monitor& monitor) {
  Monitor silent;
  if (io::is_maf(io::Records(source, io::Records::Layout::table, silent))) {
    return count_burden(io::read_maf(source, {}, monitor).table, monitor);
  }
  const Sheet sheet = io::read_sheet(source, monitor);
  const Index col = column.empty() ? burden_column(sheet) : sheet.column(column);
  const auto& [text, numbers] = sheet.columns[col];
  Burden burden{{sheet.source}};
  Names unknown;
  for (Index i = 0; i < text.size(); ++i) {
    (text[i].empty() ? unknown : burden.samples).push_back(sheet.samples[i]);
    if (text[i].empty()) continue;
    if (std::isnan(numbers[i]) || numbers[i] < 0) {
      throw InputError(
          fmt::format("{}: expected a burden of zero or more, found \"{}\"", sheet.locate(i, col), text[i]),
          numbers[i] < 0 ? "pass a burden that is logged or standardised as --covariates"
                         : "write numbers plainly, and NA for a missing value");
    }
    burden.values.push_back(numbers[i]);
  }
  if (burden.samples.empty())
    throw InputError(fmt::format("{}: {} has no value", sheet.source, sheet.features[col]));
  monitor.dropped("samples without a burden", unknown);
  monitor.note(
      fmt::format("adjusting for the mutation burden in column {} of {}", sheet.features[col], sheet.source));
  return burden;
}

}  // namespace oncoloom::cevae
