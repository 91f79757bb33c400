"""Looking into a pipeline from outside, and correcting it: for `status`, `review` and the console."""
