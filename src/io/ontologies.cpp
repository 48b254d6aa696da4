#include "oncoloom/io/ontologies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"

namespace oncoloom::io {
namespace {

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// An OBO value without its escapes, and without the comment or the modifiers that may follow it.
std::string obo_value(std::string_view text) {
  text = trimmed(text);
  std::string value;
  for (std::size_t i = 0; i < text.size() && text[i] != '!'; ++i) {
    if (text[i] == '{' && i > 0 && text[i - 1] == ' ' && text.find('=', i) != std::string_view::npos) break;
    const bool escaped = text[i] == '\\' && i + 1 < text.size();
    const char c = escaped ? text[++i] : text[i];
    value += escaped && (c == 'n' || c == 't' || c == 'W') ? ' ' : c;
  }
  return std::string(trimmed(value));
}

/// A [Term] while it is read.
struct Stanza {
  void take(std::string_view tag, std::string_view text) {
    if (!is_one_of(
            tag, {"id", "name", "namespace", "alt_id", "is_a", "relationship", "is_obsolete", "replaced_by"}))
      return;
    std::string value = obo_value(text);
    if (tag == "id") id = value;
    if (tag == "name") term.name = value;
    if (tag == "namespace") term.name_space = value;
    if (tag == "alt_id") other_ids.push_back(value);
    if (tag == "is_a") term.parents.push_back(value);
    if (tag == "is_obsolete") obsolete = value == "true";
    if (tag == "replaced_by") replacement = value;
    constexpr std::string_view part_of = "part_of ";
    if (tag == "relationship" && value.starts_with(part_of)) {
      term.parents.emplace_back(trimmed(std::string_view(value).substr(part_of.size())));
    }
  }

  void add_to(Obo& obo, const std::string& source) {
    if (id.empty()) throw InputError(fmt::format("{}:{}: the term has no id", source, line));
    if (obsolete) {
      if (!replacement.empty()) obo.current_ids[id] = replacement;
      return;
    }
    for (const std::string& other : other_ids) obo.current_ids[other] = id;
    if (!obo.terms.try_emplace(id, std::move(term)).second) {
      throw InputError(fmt::format("{}:{}: the term {} is defined a second time", source, line, id));
    }
  }

  std::size_t line = 0;
  Obo::Term term;
  std::string id;
  std::string replacement;
  Names other_ids;
  bool obsolete = false;
};

/// The first fields of a line, which a GAF never quotes. Returns false if it has fewer.
bool split_tabs(std::string_view line, std::span<std::string_view> fields) {
  std::size_t start = 0;
  for (std::string_view& field : fields) {
    if (start > line.size()) return false;
    const std::size_t end = std::min(line.size(), line.find('\t', start));
    field = trimmed(line.substr(start, end - start));
    start = end + 1;
  }
  return true;
}

}  // namespace

Obo read_obo(const Source& source) {
  Obo obo;
  Lines lines(source);
  std::optional<Stanza> stanza;
  std::string default_namespace;
  while (const auto text = lines.next()) {
    const std::string_view line = trimmed(*text);
    if (line.empty() || line.starts_with('!')) continue;
    if (line.starts_with('[')) {
      if (stanza) stanza->add_to(obo, source.name());
      stanza.reset();
      if (line.starts_with("[Term]")) stanza = {lines.number(), {.name_space = default_namespace}};
      continue;
    }
    const std::size_t colon = line.find(':');
    if (stanza && colon == std::string_view::npos) {
      throw InputError(
          fmt::format("{}:{}: expected a tag and a value, as in \"is_a: GO:0008150\", found \"{:.40}\"",
                      source.name(), lines.number(), line));
    }
    if (stanza) stanza->take(trimmed(line.substr(0, colon)), line.substr(colon + 1));
    if (line.starts_with("default-namespace:")) default_namespace = obo_value(line.substr(colon + 1));
  }
  if (stanza) stanza->add_to(obo, source.name());
  if (obo.terms.empty()) {
    throw InputError(source.name() + ": expected an OBO file, but found no [Term]",
                     "OWL and JSON are not read");
  }
  return obo;
}

std::vector<OntologyLinks::Link> read_gaf(const Source& source, const Names& excluded, Monitor& monitor) {
  constexpr std::size_t symbol = 2, qualifier = 3, term = 4, evidence = 6;
  std::vector<OntologyLinks::Link> links;
  std::size_t left_out = 0;
  Lines lines(source);
  while (const auto line = lines.next()) {
    if (trimmed(*line).empty() || trimmed(*line).starts_with('!')) continue;
    std::array<std::string_view, evidence + 1> fields;
    if (!split_tabs(*line, fields) || fields[symbol].empty() || !fields[term].contains(':')) {
      throw InputError(
          fmt::format("{}:{}: expected a GAF line, found \"{:.40}\"", source.name(), lines.number(), *line),
          "a GAF has tab-separated columns, with the gene in the third and the term in the fifth");
    }
    if (lower_case(fields[qualifier]).starts_with("not") || fields[qualifier].ends_with("|NOT") ||
        std::ranges::count(excluded, fields[evidence]) > 0) {
      ++left_out;
    } else {
      links.push_back({std::string(fields[term]), std::string(fields[symbol])});
    }
  }
  if (links.empty()) throw InputError(source.name() + ": the file has no annotation that counts");
  monitor.note(fmt::format("{}: {} annotations count, and {} are negated or have excluded evidence",
                           source.name(), links.size(), left_out));
  return links;
}

std::vector<OntologyLinks::Link> read_parent_links(const Source& source, Monitor& monitor) {
  Records records(
      source,
      [](std::string_view title) {
        return is_one_of(keyword(title), {"parent", "child", "parentid", "childid"});
      },
      monitor);
  const Indices columns = records.assign_columns({{"parent", "parentid"}, {"child", "childid"}});
  std::vector<OntologyLinks::Link> links;
  while (records.next()) {
    records.require_fields(std::ranges::max(columns) + 1, "a parent and its child");
    links.push_back({records.name(columns[0]), records.name(columns[1])});
  }
  return links;
}

}  // namespace oncoloom::io
