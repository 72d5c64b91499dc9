"""Each tool in full. The `render` of each format is a pure function of a listing."""
