"""From results to summaries, comparisons and gates."""
