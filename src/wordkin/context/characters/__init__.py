"""The small character transformer: its network, its training, its file and its encoder."""
