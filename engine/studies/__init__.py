"""Many runs of one scenario: over seeds, and over strategies."""
