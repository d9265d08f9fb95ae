"""What the pages share: panel and page, side controls, tables and export."""
