// The space in which `auto` works: the seen classes' mean images, whitened.
#pragma once

#include "host/methods/rehearsal.h"
#include "host/methods/whitening.h"

namespace wac {

// What is added to the within-class covariance: `shrinkage` times its mean eigenvalue.
double shrinkage_ridge(const Moments& moments, double shrinkage);

// Rows with these inner products, which are known to a relative `rounding`.
Matrix rows_with_gram(Matrix gram, double rounding);

// An image x becomes z = L^-1 (x - centre), where the centre is the mean of the class means m.
struct ClassMeans {
  Vector centre;
  // The whitened means, turned so as to need no more columns than there are classes.
  Matrix places;
  // A row per class that scores an image's row by z.m, in units of the means' average length.
  Matrix scorers;

  ClassMeans(const Whitening& whitening, const Matrix& means, const Vector& shots);
};

// A class's true mean is a Gaussian process over descriptions, and the mean of its n shots shows it
// with a variance of photo_noise / n. Its classifier is the direction of the posterior mean, which
// comes from its description alone at n = 0, and from its photos alone as n grows.
//
// A direction near many seen classes attracts images of every kind. `hubness` handicaps it, as far
// as it rests on its description.
Matrix seen_classifiers(TrainingSet& seen, const Options& options, const Matrix& places,
                        const Matrix& scorers);

// The classifiers of classes with no photo, in terms of the seen classes' scorers.
struct Directions {
  Matrix mixtures;  // each makes a direction of unit length
  Vector biases;

  // From the mixtures that are the posterior means.
  Directions(Matrix posterior, const Matrix& places, const Options& options);

  Matrix classifiers(const Matrix& scorers) const;
};

std::unique_ptr<Rehearsal> rehearse_class_means(TrainingSet& set, const Options& options,
                                                const Exemplars& exemplars);

}  // namespace wac
