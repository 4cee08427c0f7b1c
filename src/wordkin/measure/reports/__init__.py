"""Files for people: self-contained pages with charts, and spreadsheets."""
