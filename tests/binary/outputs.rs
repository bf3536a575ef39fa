//! What imports, exports and edits write, and what they leave alone.
