"""What a person sees: the terminal UI and the text summary."""
