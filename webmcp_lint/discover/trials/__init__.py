"""Origin-trial tokens, which turn the API on for a site until their date."""
