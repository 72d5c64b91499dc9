"""From paths and settings to findings, and on to baselines, fixes and comparisons."""
