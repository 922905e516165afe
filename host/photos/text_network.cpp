#include "host/photos/text_network.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/photos/encoder_json.h"

namespace wac {
namespace {

constexpr Index kMostTextsInBatch = 4096;

// sentence-transformers has a flag for each mode, or names one.
std::string pooling_mode(const ConfigFile& pooling) {
  std::vector<std::string> modes;
  for (const char* mode :
       {"cls_token", "mean_tokens", "max_tokens", "weightedmean_tokens", "lasttoken"}) {
    if (pooling.get(fmt::format("pooling_mode_{}", mode), false)) modes.emplace_back(mode);
  }
  const auto mode = pooling.get("pooling_mode", fmt::format("{}", fmt::join(modes, " and ")));
  if (mode == "cls" || mode == "cls_token") return "cls";
  if (mode.empty() || mode == "mean" || mode == "mean_tokens") return "mean";
  throw InputError("{} pools by {}; only the mean and the first token are supported",
                   pooling.path(), mode);
}

void check_text_inputs(const OpenNetwork& open) {
  const std::vector<Port>& inputs = open.network->inputs;
  for (const Port& input : inputs) {
    if (input.shape.size() == 2 && input.shape[0] <= kMostTextsInBatch &&
        (input.name == "input_ids" || input.name == "attention_mask" ||
         input.name == "token_type_ids"))
      continue;
    throw InputError("{}: a text encoder cannot take {}, of shape [{}]", open.file, input.name,
                     fmt::join(input.shape, ", "));
  }
  if (std::ranges::count(inputs, "input_ids", &Port::name) == 0)
    throw InputError("{}: a text encoder must take input_ids", open.file);
}

}  // namespace

TextNetwork::TextNetwork(std::shared_ptr<OpenNetwork> open, const std::filesystem::path& folder,
                         const Tokenizer& tokenizer)
    : open_(std::move(open)), padding_(tokenizer.padding) {
  check_text_inputs(*open_);
  batch_ = batch_size(*open_->network, kMostTextsInBatch);
  fixed_length_ = open_->network->inputs.front().shape[1];
  if (fixed_length_ > 0 && fixed_length_ != tokenizer.window) {
    throw InputError("{} takes {} tokens, but its model_max_length or max_seq_length is {}",
                     open_->file, fixed_length_, tokenizer.window);
  }
  // A sentence encoder is not trained through BERT's own pooler, which it may still have.
  const ConfigFile pooling(folder / "1_Pooling/config.json");
  const Port output = choose_output(
      *open_, {"text_embeds", "sentence_embedding", pooling.exists() ? "" : "pooler_output",
               "last_hidden_state", "token_embeddings", "pooler_output"});
  output_ = output.name;
  takes_first_token_ = output.shape.size() != 2 && pooling_mode(pooling) == "cls";
}

MatrixOf<float> TextNetwork::encode(const std::vector<Tokens>& runs) const {
  const Index length = std::ssize(runs.front());
  const Index width = std::max(length, fixed_length_);
  Tokens ids(batch_ * width, padding_);
  Tokens mask(ids.size());
  const Tokens types(ids.size());
  for (Index row = 0; row < batch_; ++row) {
    std::ranges::copy(runs[row % runs.size()], &ids[row * width]);
    std::fill_n(&mask[row * width], length, 1);
  }
  std::vector<Feed> feeds;
  for (const Port& input : open_->network->inputs) {
    const Tokens& values = input.name == "input_ids"        ? ids
                           : input.name == "attention_mask" ? mask
                                                            : types;
    feeds.push_back({input.name, {batch_, width}, std::span(values)});
  }
  const Tensor output = open_->run(feeds, output_, fmt::format("texts of {} tokens", width));
  const TensorShape& shape = output.shape;
  if (shape.size() < 2 || shape.size() > 3 || shape[0] != batch_ ||
      (shape.size() == 3 && shape[1] != width)) {
    throw InputError("{}: the output, of shape [{}], is not a vector per text or per token",
                     open_->file, fmt::join(shape, ", "));
  }
  check_feature_count(shape.back(), open_->file);
  const Index positions = shape.size() == 2 || takes_first_token_ ? 1 : length;
  return pool(output, {shape.back(), positions, 1, shape.back()}).topRows(std::ssize(runs));
}

}  // namespace wac
