wac_library(cpu wac_core)
# Sums may be reordered so that they vectorize. NaN and infinity keep their meaning.
target_compile_options(wac_cpu PRIVATE -O3 -ffp-contract=fast -fassociative-math -fno-signed-zeros -Wno-psabi)
