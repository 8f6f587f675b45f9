"""What the floor is to people: indoors or not, its ways out, and what cuts it off."""
