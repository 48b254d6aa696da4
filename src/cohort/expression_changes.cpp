#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oncoloom/cohort/calls.hpp"
#include "oncoloom/cohort/feature_table.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/numbering.hpp"
#include "oncoloom/stats/ranks.hpp"

namespace oncoloom::cohort {
namespace {

struct Tissue {
  Indices tumours;  ///< Rows of the expression matrix.
  Indices normals;
};

/// Whether a label means normal tissue; nothing if it means neither that nor a tumour.
std::optional<bool> means_normal(const std::string& label) {
  const std::string text = keyword(label);
  const auto has = [&](std::string_view word) { return text.contains(word); };
  if (has("abnormal")) return std::nullopt;
  if (has("normal") || has("control") || has("healthy") || text == "n") return true;
  for (const std::string& denial : Names{"non", "not", "no", "adjacentnon"}) {
    if (text.starts_with(denial + "tumo") || text.starts_with(denial + "cancer")) return true;
  }
  if (has("nontumo") || has("noncancer") || has("adjacent") || has("free") || has("peritumo") ||
      has("paratumo") || has("paracancer")) {
    return std::nullopt;
  }
  if (has("tumo") || has("cancer") || has("primary") || has("metasta") || has("recurr") || text == "t") {
    return false;
  }
  return std::nullopt;
}

/// Which columns of the sample table give the tissue and say what is normal; `absent` where none does.
struct Columns {
  explicit Columns(const Sheet& sheet) {
    Indices others;
    for (Index j = 0; j < sheet.columns.size(); ++j) {
      Names labels = distinct(sheet.columns[j].text);
      std::erase(labels, "");
      const bool tells_kind =
          std::ranges::any_of(labels, [](const auto& label) { return means_normal(label).value_or(false); });
      if (tells_kind && kind == absent) {
        kind = j;
      } else {
        others.push_back(j);
      }
    }
    const Names usual{"tissue", "cohort", "cancer_type", "cancer", "project", "project_id", "primary_site"};
    for (const auto& name : usual) {
      const auto found =
          std::ranges::find(others, name, [&](Index j) { return lower_case(sheet.features[j]); });
      if (tissue == absent && found != others.end()) tissue = *found;
    }
    if (tissue == absent && others.size() == 1) tissue = others[0];
    if (tissue == absent && !others.empty()) {
      throw InputError(fmt::format("{}: cannot tell which of {} is the tissue", sheet.source,
                                   preview(pick(sheet.features, others), 8)),
                       "name that column \"tissue\"");
    }
  }

  Index tissue = absent;
  Index kind = absent;
};

bool is_normal_barcode(const std::string& id, const std::string& source) {
  const auto barcode = Barcode::parse(id);
  if (!barcode || barcode->text.size() < Barcode::sample_length) {
    throw InputError(fmt::format("{}: cannot tell whether \"{}\" is a tumour or a normal", source, id),
                     "give --samples a table with the columns sample, tissue and type (tumour or normal)");
  }
  return barcode->is_normal();
}

std::map<std::string, Tissue> sort_samples(const Table<double>& expression, const Sheet* given,
                                           Monitor& monitor) {
  const Sheet none;
  const Sheet& sheet = given != nullptr ? *given : none;
  const Columns columns(sheet);
  Indices rows(expression.samples.size(), absent);  // in the sheet
  if (given != nullptr) rows = look_up_samples(expression, sheet, monitor);
  if (columns.tissue == absent) {
    monitor.note("taking all samples as one tissue; --samples can give each its own");
  }

  std::map<std::string, Tissue> tissues;
  Names unlabelled;
  for (const Index i : order_by_name(expression.samples)) {
    if (given != nullptr && rows[i] == absent) continue;
    const auto label = [&](Index column) {
      return column == absent ? "all samples" : sheet.columns[column].text[rows[i]];
    };
    const std::string& id = expression.samples[i];
    if (label(columns.tissue).empty() || label(columns.kind).empty()) {
      unlabelled.push_back(id);
      continue;
    }
    const std::optional<bool> normal =
        columns.kind == absent ? is_normal_barcode(id, expression.source) : means_normal(label(columns.kind));
    if (!normal) {
      throw InputError(fmt::format("{}: expected tumour or normal, found \"{}\"",
                                   sheet.locate(rows[i], columns.kind), label(columns.kind)));
    }
    Tissue& tissue = tissues[label(columns.tissue)];
    (*normal ? tissue.normals : tissue.tumours).push_back(i);
  }
  if (columns.tissue != absent) {
    static_cast<void>(sheet.levels(columns.tissue, all_indices(sheet.samples.size())));
  }
  monitor.dropped("samples without a tissue or a type", unlabelled);
  return tissues;
}

/// Marks one gene's tumours of one tissue, at their `places`.
void mark(std::span<const double> values, const Tissue& tissue, const Indices& places,
          std::size_t min_normals, std::span<Word> changed, std::span<Word> unknown) {
  std::vector<double> normals;
  normals.reserve(tissue.normals.size());
  for (const Index row : tissue.normals) {
    if (!std::isnan(values[row])) normals.push_back(values[row]);
  }
  const bool has_range = normals.size() >= min_normals;
  const double low = has_range ? stats::quantile(normals, 0.025) : not_available;
  const double high = has_range ? stats::quantile(std::move(normals), 0.975) : not_available;
  for (const Index row : tissue.tumours) {
    if (!has_range || std::isnan(values[row])) set_bit(unknown, places[row]);
    const Word outside = Word{values[row] < low} | Word{values[row] > high};
    changed[places[row] / word_bits] |= outside << (places[row] % word_bits);
  }
}

}  // namespace

Calls expression_changes(const Table<double>& expression, const Sheet* samples, const DegOptions& options,
                         Monitor& monitor) {
  std::map<std::string, Tissue> tissues = sort_samples(expression, samples, monitor);
  Names tumours;
  for (auto& [name, tissue] : tissues) {
    monitor.note(
        fmt::format("{}: {} tumours and {} normals", name, tissue.tumours.size(), tissue.normals.size()));
    if (tissue.normals.size() < options.min_normals) {
      monitor.dropped(fmt::format("tumours of tissues with fewer than {} normals", options.min_normals),
                      pick(expression.samples, std::exchange(tissue.tumours, {})));
    }
    for (const Index row : tissue.tumours) tumours.push_back(expression.samples[row]);
  }
  if (tumours.empty()) {
    throw InputError(
        fmt::format("{}: no tumour has {} normals of its tissue", expression.source, options.min_normals),
        "see --min-normals");
  }
  const Indices genes = order_by_name(expression.features);
  const Labels labels{"expression changes", distinct(tumours), pick(expression.features, genes)};
  const Indices gene_places = places_in(genes);
  const Indices places = NameIndex(labels.samples).find(expression.samples);
  BitMatrix changed(genes.size(), tumours.size());
  BitMatrix unknown(genes.size(), tumours.size());
  for_each_column(expression.values, all_indices(places.size()),
                  [&](Index gene, std::span<const double> values) {
                    for (const auto& [name, tissue] : tissues) {
                      mark(values, tissue, places, options.min_normals, changed.row(gene_places[gene]),
                           unknown.row(gene_places[gene]));
                    }
                  });
  return {{labels, changed.transposed()}, unknown.transposed()};
}

}  // namespace oncoloom::cohort
