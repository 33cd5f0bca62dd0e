"""Change an xlsx workbook in its own XML. Whatever is not changed is copied as it was."""
