"""Byte-pair encoding: learn a tokenizer, watch its merges, encode and decode, and exchange files with other tools."""

from wordkin.bpe.batch import Batch
from wordkin.bpe.files import load
from wordkin.bpe.tokenizer import Tokenizer
from wordkin.bpe.training import train

__all__ = ["Batch", "Tokenizer", "load", "train"]
