"""Looking at pairs of cases: the queue, what each case holds, and the verdicts."""
