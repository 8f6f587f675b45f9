"""Many runs of one scenario: over seeds, cases and strategies."""
