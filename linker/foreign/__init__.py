"""Names in other scripts against Latin ones, by sound correspondences learnt from the items."""
