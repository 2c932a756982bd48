"""The papers' claims, judged on the stored runs. Each is defined once, here; the pages of the guide show them."""
