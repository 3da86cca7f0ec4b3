"""Documents, and their rendering as text, pages and charts."""
