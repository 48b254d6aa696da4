#include "io/orientation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/fields.hpp"
#include "oncoloom/core/features.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/core/numbering.hpp"

namespace oncoloom::io {
namespace {

/// Cancer genes and housekeeping genes, some of which nearly any panel has.
constexpr std::string_view known_genes =
    " ABL1 ACTB AKT1 ALB ALK APC ARID1A ATM ATR ATRX AURKA AURKB B2M BAP1 BCL2 BRAF BRCA1 BRCA2 CASP8 CCNB1 "
    "CCND1 CCNE1 CD274 CD44 CDH1 CDH2 CDK1 CDK2 CDK4 CDK6 CDKN1A CDKN1B CDKN2A CHEK1 CHEK2 COL1A1 CREBBP "
    "CTNNB1 "
    "DNMT3A EGFR EP300 ERBB2 ERBB3 ESR1 EZH2 FAT1 FBXW7 FGFR1 FGFR2 FGFR3 FLT3 FN1 FOXA1 GAPDH GATA3 GNAS "
    "HIF1A "
    "HRAS IDH1 IDH2 IL6 JAK2 JUN KDR KEAP1 KIT KMT2C KMT2D KRAS MALAT1 MAP2K1 MAP3K1 MAPK1 MCM2 MDM2 MET "
    "MKI67 "
    "MLH1 MSH2 MTOR MUC16 MYC NEAT1 NF1 NFE2L2 NOTCH1 NPM1 NRAS PBRM1 PCNA PDGFRA PIK3CA PIK3R1 POLE PTEN "
    "RB1 RET "
    "RNF43 RUNX1 SETD2 SF3B1 SMAD4 SMARCA4 SPOP STAT3 STK11 TERT TET2 TGFB1 TOP2A TP53 TSC1 TSC2 TTN VEGFA "
    "VHL "
    "VIM WT1 XIST YAP1 ";

bool is_known_gene(std::string_view id) {
  static const Numbering symbols = [] {
    Splitter splitter;
    splitter.split(known_genes, whitespace);
    Numbering all;
    for (const std::string_view symbol : splitter.fields) all.add(symbol);
    return all;
  }();
  // Also "TP53|7157" and "TP53 (7157)".
  return symbols.find({id.begin(), std::ranges::find_if(id, [](char c) { return c == '|' || c == ' '; })}) !=
         absent;
}

bool is_feature_accession(std::string_view id) {
  const bool ensembl = id.starts_with("ENS") && id.contains("0000");
  return ensembl || id.starts_with("MIMAT") || id.starts_with("hsa-") || id.ends_with("_at");
}

bool is_sample_accession(std::string_view id) {
  return Barcode::parse(id).has_value() || id.starts_with("GTEX-") || id.starts_with("TARGET-") ||
         id.starts_with("ACH-0") || id.starts_with("GSM") || id.starts_with("P-00");
}

std::size_t count_where(const Names& ids, bool (*holds)(std::string_view)) {
  return static_cast<std::size_t>(std::ranges::count_if(ids, holds));
}

bool look_like_features(const Names& ids) {
  const std::size_t genes = count_where(ids, is_known_gene);
  return genes >= 2 || 2 * (genes + count_where(ids, is_feature_accession)) > ids.size();
}

bool look_like_samples(const Names& ids) { return 2 * count_where(ids, is_sample_accession) > ids.size(); }

/// The same for two ids that a join would match.
std::string loose_key(const std::string& id) {
  const auto barcode = Barcode::parse(id);
  return barcode ? barcode->text.substr(0, Barcode::patient_length) : syntactic_name(without_version(id));
}

/// Whether a join would match any of them.
bool meet(const Names& some, const Names& others) {
  if (some.size() > others.size()) return meet(others, some);
  if (some.empty()) return false;
  if (std::ranges::find(others, some.front()) != others.end()) return true;
  Numbering keys;
  for (const auto& id : some) keys.add(loose_key(id));
  return std::ranges::any_of(others, [&](const auto& id) { return keys.find(loose_key(id)) != absent; });
}

}  // namespace

std::optional<Orientation> orient(const Axes& axes, const Hints& hints) {
  if (hints.samples_in) return Orientation{*hints.samples_in, "as asked"};
  if (!axes.format.empty()) {
    return Orientation{SamplesIn::columns, fmt::format("as in any {} file", axes.format)};
  }

  struct Evidence {
    bool for_rows;
    bool for_columns;
    std::string reason;
  };
  const bool gene_rows = look_like_features(axes.rows);
  const bool gene_columns = look_like_features(axes.columns);
  const Evidence in_order[] = {
      {!gene_rows && meet(hints.samples, axes.rows), !gene_columns && meet(hints.samples, axes.columns),
       "from the samples of another input"},
      {meet(hints.features, axes.columns), meet(hints.features, axes.rows),
       "from the features of another input"},
      {look_like_samples(axes.rows), look_like_samples(axes.columns), "from the sample ids"},
      {gene_columns, gene_rows, "from the gene ids"},
      {names_samples(axes.corner), names_features(axes.corner),
       fmt::format("from the corner cell \"{}\"", axes.corner)},
  };
  for (const auto& [for_rows, for_columns, reason] : in_order) {
    if (for_rows != for_columns) return Orientation{for_rows ? SamplesIn::rows : SamplesIn::columns, reason};
  }
  return std::nullopt;
}

}  // namespace oncoloom::io
