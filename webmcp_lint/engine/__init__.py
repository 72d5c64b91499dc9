"""From paths and settings to findings, and what is done with them: baselines, fixes, comparisons."""
