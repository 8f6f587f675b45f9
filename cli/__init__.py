"""The `evac` command. Its flags are public; its functions are not."""
