"""The compiled parts of BPE. Only long texts need them, so nothing outside imports them until then."""
