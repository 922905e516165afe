// Puts a user's question in the model's terms, and picks the best of the answers.
#pragma once

#include "host/model/predictor.h"

namespace wac {

// "all", "seen" or "unseen", as ascending class numbers. An empty result is an InputError.
std::vector<Index> classes_among(const Model& model, std::string_view group);
// A checklist, which may name classes that the model lacks. `source` stands in messages.
std::vector<Index> classes_among(const Model& model, const std::vector<std::string>& names,
                                 const std::string& source, Monitor& monitor);

// "batch" or "equal"; empty for anything else.
std::optional<Priors> priors_named(std::string_view name);
// Relative abundances, which must cover the classes of `among`.
Priors given_priors(const Model& model, const std::vector<Index>& among,
                    const std::vector<std::pair<std::string, double>>& abundances,
                    const std::string& source);
std::string describe_shares(const Shares& shares, const Question& question);

// An InputError that names `purpose` unless the answers will be probabilities.
void require_probabilities(const Model& model, const Question& question, std::string_view purpose);

// Each image's best class, as its number in the model, or -1 below the minimum confidence.
std::vector<Index> best_classes(Predictor& predictor, const Images& images,
                                const Question& question, double min_confidence);

}  // namespace wac
