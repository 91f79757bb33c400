"""URLs and HTML, read as a browser reads them."""
