"""The Experiments page, the table of both papers' claims, and the response and crosstalk views."""
