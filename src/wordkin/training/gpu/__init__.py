"""Skip-gram and CBOW rounds on an NVIDIA GPU. The processor still makes every draw."""
