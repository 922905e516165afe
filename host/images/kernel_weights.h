#pragma once

#include "host/device/context.h"
#include "host/images/images.h"

namespace wac {

// Multiple kernel learning: the non-negative weights, summing to 1, under which the Gram matrices'
// sum best aligns with the labels once centred (Cortes, Mohri and Rostamizadeh, 2012).
Vector learn_kernel_weights(const Context& context, std::vector<Matrix> grams,
                            const Labels& labels);

}  // namespace wac
