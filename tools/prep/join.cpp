#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/cohort/merge.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::cohort {
namespace {

void write_cells(io::TsvWriter& out, const Table<double>& table, Index row) {
  for (const double value : table.values.row(row)) out.cell(value);
}

void write_cells(io::TsvWriter& out, const Sheet& sheet, Index row) {
  for (const Sheet::Column& column : sheet.columns) {
    // Text stays as written, leading zeros included; only a decimal comma is put right.
    const std::string& text = column.text[row];
    if (text.empty() || (text.find(',') != std::string::npos && !std::isnan(column.numbers[row]))) {
      out.cell(column.numbers[row]);
    } else {
      out.cell(text);
    }
  }
}

void run_join(cli::Context& context) {
  const std::vector<io::Source> files = context.inputs("FILE");
  if (files.size() < 2) throw UsageError("expected at least two files");
  std::vector<AnyTable> tables;
  for (const io::Source& file : files) {
    const io::Hints hints{.samples = tables.empty() ? Names() : labels_of(tables[0]).samples};
    if (io::has_samples_in_columns(file, hints)) {
      tables.emplace_back(io::read_table<double>(file, hints, context.monitor()));
    } else {
      tables.emplace_back(io::read_sheet(file, context.monitor()));
    }
  }
  const Merged merged = merge(tables, context.monitor());

  context.finding(fmt::format("{} samples are in all {} tables.", merged.samples.size(), tables.size()));
  context.figure("samples", "The samples of each table, and those in all of them.", [&] {
    report::Bars bars{"Samples", {"joined"}, {static_cast<double>(merged.samples.size())}, true};
    for (const AnyTable& table : tables) {
      bars.names.push_back(labels_of(table).source);
      bars.values.push_back(static_cast<double>(labels_of(table).samples.size()));
    }
    return svg(bars);
  });
  context.write_main([&](io::TsvWriter& out) {
    out.write_exactly();
    out.cell("sample");
    for (const auto& name : merged.columns) out.cell(name);
    out.end_row();
    for (std::size_t i = 0; i < merged.samples.size(); ++i) {
      out.cell(merged.samples[i]);
      for (std::size_t t = 0; t < tables.size(); ++t) {
        std::visit([&](const auto& table) { write_cells(out, table, merged.rows[t][i]); }, tables[t]);
      }
      out.end_row();
    }
  });
}

}  // namespace

void add_join(cli::Tool& tool) {
  cli::Command& command = tool.command("join", "Put tables side by side, for the samples that they all have");
  command.inputs("FILE", "Matrices, MAFs or clinical tables").required();
  command.outputs = {"joined.tsv"};
  command.run = run_join;
}

}  // namespace oncoloom::cohort
