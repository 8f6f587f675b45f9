"""What the tracks of a run show: flows, densities, queues. All of it is read in parts."""
