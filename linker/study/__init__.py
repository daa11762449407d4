"""The thesis's study: tuning classifiers, and comparing them on the same pairs."""
