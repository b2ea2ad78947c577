"""Tables drawn from known truths, to count how often each reader asks, refuses or misreads."""
