"""Pair classifiers. Each is a scikit-learn estimator that takes a frame of features, with NaN for missing."""
