#include "io/matrix_body.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

Indices fields_from(const Records& records, std::size_t first) {
  return indices_where(records.header().size(), [&](Index i) { return i >= first; });
}

std::optional<Body> gct_body(const Records& records) {
  const Names& above = records.preamble();
  if (above.size() < 2 || !above[0].starts_with("#1.")) return std::nullopt;
  std::string line = above[1];
  std::ranges::replace_if(line, [](char c) { return c == ',' || c == ';'; }, ' ');
  Splitter splitter;
  splitter.split(line, whitespace);
  std::vector<std::size_t> sizes;  // rows, samples and, in version 1.3, annotations of each
  for (const auto field : splitter.fields) {
    const double size = parse_number(field).value_or(-1);
    if (size >= 0 && size < absent) sizes.push_back(static_cast<std::size_t>(size));
  }
  if (sizes.size() == 2) sizes.insert(sizes.end(), {1, 0});
  if (sizes.size() != 4 || 1 + sizes[2] + sizes[1] != records.header().size()) {
    throw InputError(fmt::format("{}:2: the GCT sizes \"{}\" do not fit a header of {} columns",
                                 records.source(), above[1], records.header().size()));
  }
  return Body{.value_fields = fields_from(records, 1 + sizes[2]),
              .annotation_rows = sizes[3],
              .rows = sizes[0],
              .format = "GCT"};
}

/// Publishers put annotations, some of them numeric, between a gene's id and its values.
std::optional<Body> publisher_body(const Records& records) {
  struct Format {
    std::string_view name;
    std::vector<std::string_view> columns;
  };
  static const Format formats[] = {
      {"GISTIC", {"genesymbol", "locusid", "cytoband"}},
      {"GISTIC", {"genesymbol", "geneid", "cytoband"}},
      {"cBioPortal", {"hugosymbol", "entrezgeneid", "cytoband"}},
      {"cBioPortal", {"hugosymbol", "entrezgeneid"}},
      {"featureCounts", {"geneid", "chr", "start", "end", "strand", "length"}},
  };
  const std::span<const std::string> header = records.header();
  for (const auto& [name, columns] : formats) {
    if (header.size() > columns.size() &&
        std::ranges::equal(header.first(columns.size()), columns, {},
                           [](const auto& title) { return keyword(title); })) {
      return Body{.value_fields = fields_from(records, columns.size()), .format = std::string(name)};
    }
  }
  return std::nullopt;
}

Body plain_body(const Records& records) {
  const Names& header = records.header();
  const std::vector<bool> is_text = records.columns_of_words();
  const auto names_ids = [&](Index i) { return names_samples(header[i]) || names_features(header[i]); };
  Body body;
  if (!is_text[0] && !header[0].empty() && !names_ids(0)) {
    const Indices ids = indices_where(header.size(), [&](Index i) { return is_text[i] && names_ids(i); });
    if (!ids.empty()) body.id_field = ids.front();
  }
  for (Index i = 0; i < header.size(); ++i) {
    if (i != body.id_field) (is_text[i] ? body.text_fields : body.value_fields).push_back(i);
  }
  if (body.value_fields.empty()) {
    body.value_fields = std::exchange(body.text_fields, {});  // the first row will say why not
  }
  return body;
}

}  // namespace

Body find_body(const Records& records) {
  std::optional<Body> known = gct_body(records);
  if (!known) known = publisher_body(records);
  Body body = known ? *std::move(known) : plain_body(records);

  const Names& header = records.header();
  if (body.value_fields.empty()) {
    records.reject_row("expected a column of ids and then columns of values, found one column",
                       "separate the columns with tabs or commas");
  }
  const std::string hint = "the first row must name the columns";
  for (const Index i : body.value_fields) {
    if (header[i].empty()) records.reject(i, "a column's name", hint);
  }
  // Entrez ids make a header of distinct whole numbers; fractions or repeats mean a row of data.
  const auto is_fraction = [&](Index i) { return header[i].find_first_of(".,") != std::string::npos; };
  const std::string& corner = header[body.id_field];
  if (!corner.empty() && !names_samples(corner) && !names_features(corner) &&
      std::ranges::all_of(body.value_fields,
                          [&](Index i) { return records.try_number(i) || is_missing(header[i]); }) &&
      (std::ranges::any_of(body.value_fields, is_fraction) || body.value_fields.size() == 1 ||
       distinct(pick(header, body.value_fields)).size() < body.value_fields.size())) {
    records.reject_row("expected a header, found numbers", hint);
  }
  return body;
}

}  // namespace oncoloom::io
