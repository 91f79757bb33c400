"""Looking into a pipeline and correcting it: the web console, and what `review` and `status` use."""
