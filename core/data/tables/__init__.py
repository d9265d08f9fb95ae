"""Reading tables: CSV, ARFF and spreadsheets."""
