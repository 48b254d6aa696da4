#include "oncoloom/core/join.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <unordered_map>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/numbering.hpp"

namespace oncoloom {
namespace {

using Tables = std::vector<const Labels*>;
/// What an id is compared by; empty if it cannot take part.
using KeyOf = std::function<std::string(const std::string&)>;

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// The rows that share a key in every table, in no set order. Where ids of one table collide, the first in
/// byte order stands for them if `collapse` is set, and otherwise none does.
std::vector<Indices> match(const Tables& tables, const KeyOf& key_of, bool collapse) {
  constexpr Index collided = absent - 1;
  Numbering keys;  // of the first table
  std::vector<Indices> rows;
  for (const Labels* table : tables) {
    const Names& ids = table->samples;
    Indices& by_key = rows.emplace_back(tables[0]->samples.size(), absent);
    for (Index row = 0; row < ids.size(); ++row) {
      const std::string key = key_of(ids[row]);
      const Index number = key.empty() ? absent : rows.size() == 1 ? keys.add(key) : keys.find(key);
      if (number == absent) continue;
      Index& held = by_key[number];
      if (held != absent && !collapse) {
        held = collided;
      } else if (held == absent || ids[row] < ids[held]) {
        held = row;
      }
    }
  }
  const Indices shared = indices_where(keys.size(), [&](Index number) {
    return std::ranges::all_of(rows, [&](const Indices& by_key) { return by_key[number] < collided; });
  });
  for (Indices& by_key : rows) by_key = pick(by_key, shared);
  return rows;
}

/// The length of the shortest barcode, or nothing if a table has no barcode.
std::optional<std::size_t> shared_barcode_length(const Tables& tables) {
  std::size_t shortest = std::string::npos;
  for (const Labels* table : tables) {
    bool any = false;
    for (const auto& id : table->samples) {
      if (const auto barcode = Barcode::parse(id)) {
        any = true;
        shortest = std::min(shortest, barcode->text.size());
      }
    }
    if (!any) return std::nullopt;
  }
  return shortest;
}

KeyOf barcode_prefix(std::size_t length) {
  return [length](const std::string& id) {
    const auto barcode = Barcode::parse(id);
    if (!barcode) return id;
    if (length < Barcode::sample_length && barcode->is_normal()) return std::string();
    return barcode->text.substr(0, length);
  };
}

[[noreturn]] void reject_disjoint(const Tables& tables) {
  std::string examples;
  for (const Labels* table : tables) {
    examples +=
        fmt::format("{}{} has {}", examples.empty() ? "" : "; ", table->source, preview(table->samples));
  }
  throw InputError(
      "the inputs share no sample: " + examples,
      "samples are matched by id; check the ids, and that no table is read sideways (--samples-in)");
}

}  // namespace

std::optional<Barcode> Barcode::parse(std::string_view id) {
  if (id.size() < patient_length || lower_case(id.substr(0, 4)) != "tcga") return std::nullopt;
  std::string text(id);
  for (char& c : text) c = is_alphanumeric(c) ? static_cast<char>(std::toupper(c)) : '-';
  if (text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto is_digit = [&](std::size_t i) { return text[i] >= '0' && text[i] <= '9'; };
  const bool has_type = text.size() >= sample_length && text[12] == '-' && is_digit(13) && is_digit(14);
  if (text.size() > patient_length && !has_type) return std::nullopt;
  return Barcode{std::move(text)};
}

std::string syntactic_name(std::string_view id) {
  std::string name(id);
  for (char& c : name) {
    if (!is_alphanumeric(c) && c != '_' && static_cast<unsigned char>(c) < 0x80) c = '.';
  }
  const bool starts_well =
      !id.empty() && (std::isalpha(static_cast<unsigned char>(id[0])) != 0 || id[0] == '.');
  return starts_well ? name : "X" + name;
}

Indices look_up_samples(const Labels& table, const Labels& sheet, Monitor& monitor) {
  const auto length = std::min(shared_barcode_length({&table, &sheet}).value_or(0), Barcode::sample_length);
  const auto key_of = [&](const std::string& id) {
    const auto barcode = Barcode::parse(id);
    return barcode ? barcode->text.substr(0, length) : id;
  };
  std::unordered_map<std::string, Index> by_prefix;
  for (const Index row : order_by_name(sheet.samples)) by_prefix.emplace(key_of(sheet.samples[row]), row);
  Indices rows = match_features(sheet.samples, table.samples);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (const auto found = by_prefix.find(key_of(table.samples[i]));
        rows[i] == absent && found != by_prefix.end()) {
      rows[i] = found->second;
    }
  }
  const Names lacking = unmatched(table.samples, rows);
  if (lacking.size() == rows.size()) reject_disjoint({&table, &sheet});
  monitor.dropped(fmt::format("samples of {} that {} lacks", table.source, sheet.source), lacking);
  return rows;
}

Indices one_tumour_per_patient(const Labels& table, Monitor& monitor) {
  if (!shared_barcode_length({&table})) return all_indices(table.samples.size());
  const Indices rows = match({&table}, barcode_prefix(Barcode::patient_length), true).front();
  if (rows.empty()) throw InputError(table.source + ": by their barcodes, all samples are normal tissue");
  monitor.dropped(
      fmt::format("samples of {} that are normal tissue, or a patient's further tumours", table.source),
      pick(table.samples, other_indices(table.samples.size(), rows)));
  return rows;
}

Join join_samples(const Tables& tables, Monitor& monitor) {
  // A biobank's files often list the same ids in the same order, which needs no look-ups.
  const bool identical =
      std::ranges::all_of(tables, [&](auto* table) { return table->samples == tables[0]->samples; });
  Join join{.rows = identical ? std::vector(tables.size(), all_indices(tables[0]->samples.size()))
                              : match(tables, [](const std::string& id) { return id; }, false)};
  std::string rule = "id";
  const auto consider = [&](const KeyOf& key_of, bool collapse, std::string name) {
    if (std::ranges::any_of(tables,
                            [&](auto* table) { return table->samples.size() == join.rows[0].size(); })) {
      return;  // a table is matched whole, so no rule can pair more
    }
    // Nor can one that pairs none of the ids left over, which are usually few.
    const Names& ids = tables[0]->samples;
    const Labels left_over{.samples = pick(ids, other_indices(ids.size(), join.rows[0]))};
    Tables others = tables;
    others[0] = &left_over;
    if (match(others, key_of, true)[0].empty()) return;
    if (auto rows = match(tables, key_of, collapse); rows[0].size() > join.rows[0].size()) {
      join.rows = std::move(rows);
      rule = std::move(name);
    }
  };
  consider(syntactic_name, false, "id, as R rewrites it");
  if (const auto length = shared_barcode_length(tables)) {
    if (*length > Barcode::sample_length) consider(barcode_prefix(*length), true, "TCGA barcode");
    if (*length >= Barcode::sample_length) {
      consider(barcode_prefix(Barcode::sample_length), true, "TCGA sample");
    } else {
      consider(barcode_prefix(Barcode::patient_length), true, "TCGA patient, tumours only");
    }
  }
  if (join.rows[0].empty()) reject_disjoint(tables);

  const Indices order = order_by_name(pick(tables[0]->samples, join.rows[0]));
  for (Indices& rows : join.rows) rows = pick(rows, order);
  join.samples = pick(tables[0]->samples, join.rows[0]);
  if (tables.size() > 1) monitor.note(fmt::format("{} samples matched by {}", join.samples.size(), rule));
  for (std::size_t t = 0; t < tables.size(); ++t) {
    const Names& ids = tables[t]->samples;
    monitor.dropped(fmt::format("samples of {} without a match of their own", tables[t]->source),
                    pick(ids, other_indices(ids.size(), join.rows[t])));
  }
  return join;
}

}  // namespace oncoloom
