"""What every other package uses: arrays, errors, digests, progress and the version."""
