"""Files for people: self-contained pages with figures, and spreadsheets."""
