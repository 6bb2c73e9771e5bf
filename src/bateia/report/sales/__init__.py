"""A shop's plan as a page and as a workbook."""
