"""From a word to the real lines of a corpus that hold it, through an index that is made once and kept."""
