wac_library(calibration wac_device)
