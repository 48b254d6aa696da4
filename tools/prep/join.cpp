#include <fmt/format.h>

#include <cmath>

#include "commands.hpp"
#include "oncoloom/cli/figures.hpp"
#include "oncoloom/cohort/merge.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/detect.hpp"

namespace oncoloom::cohort {
namespace {

void write_cells(io::TsvWriter& out, const Table<double>& table, Index row) {
  for (const double value : table.values.row(row)) out.cell(value);
}

void write_cells(io::TsvWriter& out, const BinaryTable& table, Index row) {
  out.bits(table.values.row(row), table.features.size());
}

/// Text stays as written, leading zeros included; only a decimal comma is put right.
void write_cells(io::TsvWriter& out, const io::TextTable& table, Index row) {
  table.for_each_cell(row, [&](std::size_t /*column*/, std::string_view text) {
    const bool has_comma = table.decimal_mark == ',' && text.contains(',');
    const double number = has_comma ? table.number(text) : not_available;
    if (text.empty() || !std::isnan(number)) {
      out.cell(number);
    } else {
      out.cell(text);
    }
  });
}

/// Rows are written in id order, and so come from all over memory.
void prefetch(const AnyTable& table, const Indices& rows, std::size_t i) {
  const auto* text = std::get_if<io::TextTable>(&table);
  if (text == nullptr || i + 8 >= rows.size()) return;
  __builtin_prefetch(&text->rows[rows[i + 8]]);
  for (const std::size_t at : {std::size_t{0}, text->rows[rows[i + 4]].size()}) {
    __builtin_prefetch(text->rows[rows[i + 4]].data() + at);
  }
}

AnyTable read_any(const io::Source& file, const io::Hints& hints, Monitor& monitor) {
  if (io::is_maf(file)) return io::read_binary_table(file, hints, monitor);
  if (io::has_samples_in_columns(file, hints)) return io::read_table<double>(file, hints, monitor);
  return io::read_text_table(file, monitor);
}

void run_join(cli::Context& context) {
  const std::vector<io::Source> files = context.inputs("FILE");
  if (files.size() < 2) throw UsageError("expected at least two files");
  std::vector<AnyTable> tables;
  io::Hints hints;
  for (const io::Source& file : files) {
    tables.push_back(read_any(file, hints, context.monitor()));
    if (tables.size() == 1) hints.samples = labels_of(tables[0]).samples;
  }
  context.begin();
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
    out.header({.features = merged.columns}, "sample");
    out.rows(merged.samples.size(), [&](io::TsvWriter& row, std::size_t i) {
      row.cell(merged.samples[i]);
      for (std::size_t t = 0; t < tables.size(); ++t) {
        prefetch(tables[t], merged.rows[t], i);
        std::visit([&](const auto& table) { write_cells(row, table, merged.rows[t][i]); }, tables[t]);
      }
      row.end_row();
    });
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
